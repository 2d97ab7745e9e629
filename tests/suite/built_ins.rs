//! The values of the built-in functions.

use std::f64::consts::PI;

use crate::support::{Folder, codes};

/// A `printf` format, its arguments, and what the specification makes of them. `V(x)` is `x`.
#[rustfmt::skip]
const EXACT: &[(&str, &str, &str)] = &[
    ("%u %u", "abs(V(INT_MIN + 1)), abs_diff(V(INT_MIN), INT_MAX)", "2147483647 4294967295"),
    ("%v2hhd", "add_sat(V((char2)(100, -100)), (char2)(100, -100))", "127,-128"),
    ("%u %d", "sub_sat(V(3u), 5u), mad_sat(V(65536), 65536, -1)", "0 2147483647"),
    ("%d %d", "hadd(V(INT_MAX), INT_MAX - 1), rhadd(V(-3), 0)", "2147483646 -1"),
    ("%ld %u", "mul_hi(V(LONG_MIN), 4L), mad_hi(V(1u << 31), 6u, 1u)", "-2 4"),
    ("%d %d %d", "clz((short)V(1)), clz(V(0)), popcount((char)V(-1))", "15 32 8"),
    ("%v2hhx", "rotate(V((uchar2)(0x81)), (uchar2)(1, 12))", "3,18"),
    ("%d %d", "upsample((char)V(-1), (uchar)2), mad24(V(-3), 5, 1)", "-254 -14"),
    ("%v3hld", "clamp(V((int3)(-5, 2, 9)), 0, 3)", "0,2,3"),
    ("%v4hld", "convert_int4_rte(V((float4)(0.5f, 1.5f, -2.5f, 2.6f)))", "0,2,-2,3"),
    ("%d %d", "convert_int_rtp(V(-1.5f)), convert_int_rtn(V(-1.5))", "-1 -2"),
    ("%v3hhu", "convert_uchar3_sat(V((float3)(-1, 300, NAN)))", "0,255,0"),
    ("%d %lu", "convert_char_sat(V(200u)), convert_ulong_sat(V(-1))", "127 0"),
    ("%.0f %.0f", "convert_float_rtp(V(16777217)), convert_float_rtz(V(INT_MAX))", "16777218 2147483520"),
    ("%x", "as_uint(convert_float_rtn(V(1e300)))", "7f7fffff"),
    ("%v4hhx %lx", "as_uchar4(V(1.0f)), as_ulong(V((uint2)(1, 2)))", "0,0,80,3f 200000001"),
    ("%d %v2hld", "isnan(V(NAN)), isless(V((float2)(1, NAN)), (float2)(2))", "1 -1,0"),
    ("%v2ld %d", "signbit(V((double2)(-0.0, 0))), isnormal(V(1e-40f))", "-1,0 0"),
    ("%d %d", "any(V((int2)(1, 2))), all(V((char2)(-1, -128)))", "0 1"),
    ("%d %v2hld", "select(1, 2, V(1)), select((int2)(1), (int2)(2), V((int2)(1, -1)))", "2 1,2"),
    ("%x", "bitselect(0x1234, 0xabcd, V(0xff0))", "1bc4"),
    ("%v2hld", "shuffle2((int2)(5, 6), (int2)(7, 8), V((uint2)(3, 4)))", "8,5"),
    ("%g %g", "dot(V((float3)(1, 2, 3)), (float3)(4, 5, 6)), distance(V((float2)(4, 6)), (float2)(1, 2))", "32 5"),
    ("%v4hlg", "cross(V((float4)(1, 2, 3, 9)), (float4)(4, 5, 6, 9))", "-3,6,-3,0"),
    ("%v2hlg %g", "normalize(V((float2)(3, -4))), length(V((float2)(3e30f, 4e30f)))", "0.6,-0.8 5e+30"),
    ("%g %g %g", "mix(V(2.0f), 4.0f, 0.25f), step(V(1.0f), 1.0f), smoothstep(0.0f, 4.0f, V(1.0f))", "2.5 1 0.15625"),
    ("%g %g %g", "sign(V(-0.0f)), copysign(V(2.0f), -1.0f), fmax(V(NAN), 1.0f)", "-0 -2 1"),
    ("%g %g %g", "round(V(2.5f)), rint(V(2.5f)), remainder(V(7.0f), 4.0f)", "3 2 -1"),
    ("%g %d %g", "ldexp(V(3.0f), -2), ilogb(V(0.3f)), pown(V(-2.0f), 3)", "0.75 -2 -8"),
    ("%g", "fma(V(1.0f + 0x1p-12f), 1.0f - 0x1p-12f, -1.0f) * 0x1p24f", "-1"),
    ("%v2hlg", "(real = fract(V(-1.25f), &other), (float2)(real, other))", "0.75,-2"),
    ("%v2hlg", "(real = frexp(V(12.0f), &whole), (float2)(real, whole))", "0.75,4"),
    ("%v2hlg", "(real = remquo(V(11.0f), -3.0f, &whole), (float2)(real, whole))", "-1,-4"),
    ("%v3hld", "(vstore2(V((int2)(8, 9)), 2, cells), vload3(1, cells))", "3,8,9"),
    ("%g", "(vstore_half_rtp(V(2049.0f), 1, (half *)halves), vload_half(1, (half *)halves))", "2050"),
    ("%x", "(vstore_half_rtz(V(1e9f), 0, (half *)halves), halves[0])", "7bff"),
    ("%d", "(*out = 5, whole = atomic_cmpxchg(out, V(5), -7), whole + atomic_min(out, 3))", "-2"),
];

#[test]
fn exact_results_when_folded_and_when_run() {
    let mut source = "kernel void exact(global int *out, int never) {
        float real, other; int whole, cells[6] = {0, 1, 2, 3}; ushort halves[2];\n"
        .to_owned();
    for (format, arguments, _) in EXACT {
        source += &format!("printf(\"{format}\\n\", {arguments});\n");
    }
    let folder = Folder::with(&[("k.cl", &(source + "}"))]);
    for hiding in ["(x)", "(never?(x):(x))"] {
        let line = format!("check k.cl --global 1 --arg never=0 --json -D 'V(x)={hiding}'");
        let report = folder.playground(&line).exits(0).json();
        assert_eq!(codes(&report), [""; 0]);
        let printed = Vec::from_iter(report["printed"].as_str().unwrap().lines());
        assert_eq!(printed.len(), EXACT.len());
        for (got, (_, arguments, expected)) in printed.iter().zip(EXACT) {
            assert_eq!(got, expected, "{arguments} with V(x) as {hiding}");
        }
    }
}

/// A formula of `x`, and the same from the machine's own library, which the simulator never uses.
type Reference = (&'static str, fn(f64) -> f64);

const REAL: &[Reference] = &[
    ("sqrt(x)", f64::sqrt),
    ("rsqrt(x)", |x| x.powf(-0.5)),
    ("cbrt(-x)", |x| -x.cbrt()),
    ("rootn(x, 5)", |x| x.powf(0.2)),
    ("pow(x, x + 1)", |x| x.powf(x + 1.0)),
    ("powr(x, -x)", |x| x.powf(-x)),
    ("hypot(x, x + 1)", |x| x.hypot(x + 1.0)),
    ("exp(x)", f64::exp),
    ("exp2(x)", f64::exp2),
    ("exp10(x)", |x| 10f64.powf(x)),
    ("expm1(x)", f64::exp_m1),
    ("log(x)", f64::ln),
    ("log2(x)", f64::log2),
    ("log10(x)", f64::log10),
    ("log1p(x)", f64::ln_1p),
    ("sin(x * 1024)", |x| (x * 1024.0).sin()),
    ("cos(x)", f64::cos),
    ("tan(x)", f64::tan),
    ("sinpi(x)", |x| (PI * x).sin()),
    ("cospi(x)", |x| (PI * x).cos()),
    ("tanpi(x)", |x| (PI * x).tan()),
    ("asin(x)", f64::asin),
    ("acos(x)", f64::acos),
    ("atan(x)", f64::atan),
    ("atan2(x, x - 1)", |x| x.atan2(x - 1.0)),
    ("asinpi(x)", |x| x.asin() / PI),
    ("acospi(x)", |x| x.acos() / PI),
    ("atanpi(x)", |x| x.atan() / PI),
    ("sinh(x)", f64::sinh),
    ("cosh(x)", f64::cosh),
    ("tanh(x)", f64::tanh),
    ("asinh(x)", f64::asinh),
    ("acosh(x + 1)", |x| (x + 1.0).acosh()),
    ("atanh(x)", f64::atanh),
    ("degrees(x)", f64::to_degrees),
    ("radians(x)", f64::to_radians),
    ("tgamma(x + 1) / tgamma(x)", |x| x),
    ("erf(x) + erfc(x)", |_| 1.0),
];

#[test]
fn real_functions_are_right_to_a_few_last_places() {
    let inputs = [0.015625, 0.3125, 0.75, 0.8125];
    for (ty, epsilon) in [("float", f32::EPSILON.into()), ("double", f64::EPSILON)] {
        let mut source = format!("kernel void real({ty}4 x, global {ty}4 *out) {{\n");
        for (row, (formula, _)) in REAL.iter().enumerate() {
            source += &format!("out[{row}] = {formula};\n");
        }
        let folder = Folder::with(&[("k.cl", &(source + "}"))]);
        let (x, rows) = (inputs.map(|x: f64| x.to_string()).join(","), REAL.len());
        let line = format!("check k.cl --global 1 --arg x={x} --arg out=uninit:{rows} --json");
        let report = folder.playground(&line).exits(0).json();
        for (row, (formula, reference)) in REAL.iter().enumerate() {
            for (column, x) in inputs.into_iter().enumerate() {
                let got = report["buffers"]["out"][row * 4 + column].as_f64().unwrap();
                let error = (got / reference(x) - 1.0).abs() / epsilon;
                assert!(error <= 4.0, "{formula} of the {ty} {x} is {got}");
            }
        }
    }
}
