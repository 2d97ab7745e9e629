//! The kernels that are timed. Each is `run(a, b, out, n)`, over three buffers of one size.

/// How a workload's buffers, range and work follow from `n`.
#[derive(Clone, Copy)]
pub enum Shape {
    /// `n` elements, in groups of 256.
    Line,
    /// `n` by `n` elements, in groups of 16 by 16.
    Square,
    /// A matrix product, of which each work-item computes so many columns and rows.
    Product(usize),
    /// A matrix product with one work-item for each row.
    Rows,
    /// A matrix product by one work-item.
    Alone,
}

pub struct Workload {
    pub name: &'static str,
    pub source: &'static str,
    pub shape: Shape,
    /// The size at scale 1, which takes Oclgrind some seconds.
    pub base: usize,
}

macro_rules! workloads {
    ($($name:literal $shape:expr, $base:literal;)*) => {
        pub const ALL: &[Workload] = &[$(Workload {
            name: $name,
            source: include_str!(concat!("kernels/", $name, ".cl")),
            shape: $shape,
            base: $base,
        },)*];
    };
}

workloads! {
    "vector-add" Shape::Line, 327_680;
    "matmul-naive" Shape::Product(1), 80;
    "matmul-tiled" Shape::Product(1), 80;
    "matmul-blocked" Shape::Product(4), 64;
    "matmul-float4" Shape::Rows, 128;
    "matmul-pointers" Shape::Rows, 128;
    "reduction" Shape::Line, 57_344;
    "scan" Shape::Line, 32_768;
    "histogram" Shape::Line, 196_608;
    "stencil" Shape::Square, 400;
    "transpose" Shape::Square, 400;
    "mandelbrot" Shape::Square, 144;
    "single-item" Shape::Alone, 80;
}

pub fn named(name: &str) -> &'static Workload {
    let found = ALL.iter().find(|workload| workload.name == name);
    found.unwrap_or_else(|| panic!("there is no workload `{name}`"))
}

impl Workload {
    /// The work grows as this power of `n`.
    pub fn power(&self) -> f64 {
        match self.shape {
            Shape::Line => 1.0,
            Shape::Square => 2.0,
            Shape::Product(_) | Shape::Rows | Shape::Alone => 3.0,
        }
    }

    /// The `n` that gives about `scale` times the work of the base.
    pub fn size(&self, scale: f64) -> usize {
        let step = match self.shape {
            Shape::Line => 256,
            Shape::Product(block) => 16 * block,
            Shape::Square | Shape::Rows | Shape::Alone => 16,
        };
        (self.base as f64 * scale.powf(1.0 / self.power()) / step as f64).round() as usize * step
    }

    pub fn elements(&self, n: usize) -> usize {
        if matches!(self.shape, Shape::Line) {
            n
        } else {
            n * n
        }
    }

    /// The global and the local size.
    pub fn range(&self, n: usize) -> (Vec<usize>, Vec<usize>) {
        match self.shape {
            Shape::Line => (vec![n], vec![256]),
            Shape::Square => (vec![n, n], vec![16, 16]),
            Shape::Product(block) => (vec![n / block; 2], vec![16, 16]),
            Shape::Rows => (vec![n], vec![16]),
            Shape::Alone => (vec![1], vec![1]),
        }
    }
}
