//! Fits the host to a student's kernels, whatever those and their parameters are called.

use super::launches_mut;
use crate::finding::Finding;
use crate::frontend::Target;
use crate::ir::{Kernel, Program};
use crate::lesson::Exercise;
use crate::scenario::{Error, Files, LaunchStep, Scenario, Value};

/// The bug's kernels, or the fix's where the bug does not build.
pub(super) fn reference(exercise: &Exercise) -> Result<Program, Error> {
    for variant in [exercise.bug(), exercise.fix()] {
        if let Ok(program) = build(&variant.scenario, &exercise.lesson.folder)? {
            return Ok(program);
        }
    }
    Err(
        "neither the bug nor its fix builds: run `playground lesson verify` on it"
            .to_owned()
            .into(),
    )
}

pub(super) fn build(
    host: &Scenario,
    files: &dyn Files,
) -> Result<Result<Program, Vec<Finding>>, Error> {
    let program_only = Scenario {
        folder: host.folder.clone(),
        program: host.program.clone(),
        options: host.options.clone(),
        sizes: host.sizes.clone(),
        ..Scenario::default()
    };
    Ok(program_only.plan(files)?.program.build(&Target::default()))
}

/// A lone kernel may have any name. Parameters go by name if the host knows them all, else by place.
pub(super) fn bind(
    host: &mut Scenario,
    program: &Program,
    reference: &Program,
) -> Result<(), String> {
    let known: Vec<String> = host
        .buffers
        .keys()
        .chain(host.sizes.keys())
        .cloned()
        .collect();
    for launch in launches_mut(host) {
        let wanted = reference.kernel(&launch.kernel);
        let kernel = match (program.kernel(&launch.kernel), program.kernels.as_slice()) {
            (Some(kernel), _) | (None, [kernel]) => kernel,
            (None, _) => return Err(format!("it has no kernel named `{}`", launch.kernel)),
        };
        launch.kernel = kernel.name.clone();
        let is_known = |name: &&String| known.contains(name) || launch.args.contains_key(*name);
        let unlisted = kernel.parameters.iter().skip(launch.positional.len());
        let mut names = unlisted.map(|parameter| &parameter.name);
        match (names.find(|name| !is_known(name)), wanted) {
            (None, _) => launch.args.retain(|name, _| has_parameter(kernel, name)),
            (Some(_), Some(wanted)) if wanted.parameters.len() == kernel.parameters.len() => {
                bind_by_place(launch, kernel, wanted)?;
            }
            (Some(name), _) => {
                let (kernel, known) = (&kernel.name, known.join(", "));
                return Err(format!(
                    "the host has nothing for the parameter `{name}` of `{kernel}`: keep the \
                     parameters of the starting file, or choose their names from {known}"
                ));
            }
        }
    }
    Ok(())
}

fn has_parameter(kernel: &Kernel, name: &str) -> bool {
    kernel
        .parameters
        .iter()
        .any(|parameter| parameter.name == name)
}

fn bind_by_place(launch: &mut LaunchStep, kernel: &Kernel, wanted: &Kernel) -> Result<(), String> {
    let mut given = std::mem::take(&mut launch.args);
    for (at, (theirs, ours)) in kernel.parameters.iter().zip(&wanted.parameters).enumerate() {
        let value = match given
            .remove(&ours.name)
            .or(launch.positional.get(at).cloned())
        {
            Some(value) => value,
            None => ours.name.parse::<Value>()?,
        };
        launch.args.insert(theirs.name.clone(), value);
    }
    Ok(())
}
