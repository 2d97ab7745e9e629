//! The walkthrough of a played lesson: the story, a prediction, the fault taken apart, the fixes.

use super::{
    Block, Body, Evidence, Listing, Mark, Question, Replay, Slide, Walkthrough, fault, outcome,
    picture, run,
};
use crate::finding::{Detail, Finding, Race};
use crate::lesson::{self, EXERCISE_FILE, Played, PlayedVariant, Role};
use crate::report::wording::phrase::shell_word;
use crate::report::{Wording, wording};
use crate::scenario::{SimulatorRun, Verdict};

const ONE_AT_A_TIME: &str = "One at a time";
const FIXES: &str = "The fixes";

impl Walkthrough {
    /// `serial` plays the first bug again, with each work-item running alone.
    pub fn of_lesson(played: &Played, serial: impl FnOnce() -> SimulatorRun) -> Walkthrough {
        let lesson = &played.lesson;
        let bug = &played.variants[0];
        let mut slides = vec![problem(played, bug), prediction(played, bug)];
        match race_of(bug) {
            Some(_) => slides.extend(one_at_a_time(bug, &serial())),
            None if is_hosts_fault(bug) => {}
            None => slides.extend(run::step_through(&evidence(bug))),
        }
        slides.extend(diagnosis(bug));
        for variant in &played.variants[1..] {
            match variant.variant.role {
                Role::Buggy => slides.extend(another_bug(variant)),
                Role::WrongFix => slides.push(wrong_fix(variant)),
                Role::Fixed => slides.push(fix(variant, bug)),
            }
        }
        slides.extend(exit(lesson));
        let title = format!("{}: {}", lesson.name, lesson.title);
        Walkthrough { title, slides }
    }
}

fn evidence(played: &PlayedVariant) -> Evidence<'_> {
    Evidence {
        host: &played.host,
        ..Evidence::of(&played.plan, &played.simulator)
    }
}

/// The finding that a variant is there to show.
fn subject(played: &PlayedVariant) -> Option<&Finding> {
    let findings = &played.simulator.findings;
    let declared = played.variant.codes.first();
    let named = findings
        .iter()
        .find(|found| Some(&found.code()) == declared);
    named.or(findings.first())
}

fn is_hosts_fault(played: &PlayedVariant) -> bool {
    subject(played).is_some_and(|found| matches!(found.detail, Detail::Host(_)))
}

fn race_of(played: &PlayedVariant) -> Option<&Race> {
    match &subject(played)?.detail {
        Detail::Race(race) => Some(race),
        _ => None,
    }
}

fn prose(text: &Option<String>) -> Option<Block> {
    text.clone().map(Block::Prose)
}

fn asked(question: &lesson::Question, proof: Vec<Block>) -> Question {
    let because = (!question.because.is_empty()).then(|| Block::Prose(question.because.clone()));
    Question {
        prompt: question.question.clone(),
        choices: question.choices.clone(),
        right: question.answer,
        answer: because.into_iter().chain(proof).collect(),
    }
}

fn problem(played: &Played, bug: &PlayedVariant) -> Slide {
    const MOST_INPUTS: usize = 2;
    let (evidence, outputs) = (evidence(bug), &bug.simulator.outputs);
    let mut story = vec![Block::Prose(played.lesson.story.clone())];
    if played.customised {
        let caution = "You chose the simulator's settings, so the text may describe other runs.";
        story.push(Block::Text(caution.into()));
    }
    let given = outputs.iter().zip(bug.plan.allocations());
    let inputs = given.filter(|(output, held)| !output.is_result && held.initialized);
    let inputs = inputs
        .take(MOST_INPUTS)
        .map(|(output, _)| outcome::input(output, &evidence));
    let results = outcome::results(outputs).flat_map(|output| outcome::result(output, &evidence));
    let body = Body::Columns(story, inputs.chain([Block::Break]).chain(results).collect());
    Slide::new("The problem", &played.lesson.title, body)
}

/// The kernel, and the host's calls where the fault may be theirs.
fn program(played: &PlayedVariant, host_matters: bool) -> Vec<Block> {
    let kernel = &played.plan.program;
    let mut blocks = vec![Block::Listing(Listing::whole(&kernel.name, &kernel.text))];
    match played.simulator.launches.first() {
        Some(launch) if !host_matters => {
            blocks.push(Block::Grid(picture::work_items(&launch.range)))
        }
        _ => blocks.push(Block::Listing(Listing::host(&played.host))),
    }
    blocks
}

fn prediction(played: &Played, bug: &PlayedVariant) -> Slide {
    let of_host = |found: &Finding| matches!(found.detail, Detail::Host(_));
    let program = program(bug, bug.simulator.findings.iter().any(of_host));
    let body = match &played.lesson.prediction {
        Some(question) => Body::Question(program, asked(question, Vec::new())),
        None => Body::Columns(program, Vec::new()),
    };
    Slide::new("Predict", &bug.variant.title, body)
}

/// The race under the schedule that is likeliest to hide it.
fn one_at_a_time(bug: &PlayedVariant, serial: &SimulatorRun) -> Vec<Slide> {
    if serial.verdict != Verdict::RightByLuck {
        return run::step_through(&evidence(bug)).into_iter().collect();
    }
    let evidence = Evidence::of(&bug.plan, serial);
    let replay = evidence
        .traces
        .first()
        .and_then(|trace| Replay::new(trace, &evidence));
    let title = "Run one work-item at a time";
    let replay = replay.map(|replay| Slide::new(ONE_AT_A_TIME, title, Body::Replay(replay)));
    let results = outcome::results(&serial.outputs);
    let mut output: Vec<Block> = results
        .flat_map(|held| outcome::result(held, &evidence))
        .collect();
    output.insert(
        0,
        Block::Text("With `--schedule serial`, every value is the one that was wanted.".into()),
    );
    let reason =
        "The kernel is the same. Only the order changed, and the device chooses the order.";
    let question = Question {
        prompt: "Is it fixed?".into(),
        choices: vec!["Yes: the output is right".into(), "No".into()],
        right: 1,
        answer: vec![
            Block::Text(reason.into()),
            outcome::verdict(serial.verdict, &serial.findings),
        ],
    };
    let vote = Slide::new(
        ONE_AT_A_TIME,
        "Now the output is right",
        Body::Question(output, question),
    );
    replay.into_iter().chain([vote]).collect()
}

/// What a real device made of a variant, why it may have been lucky, and where the runs differ
/// from what the lesson's text says.
fn on_device(played: &PlayedVariant) -> Vec<Block> {
    let mut blocks: Vec<Block> = played.device.iter().flat_map(outcome::device).collect();
    blocks.extend(prose(&played.variant.luck).filter(|_| played.device_was_lucky()));
    blocks.extend(played.surprises.iter().map(|surprise| Block::Badge {
        mark: Mark::Other,
        label: "unexpected".into(),
        detail: format!(
            "`{}` {}.",
            played.variant.name,
            wording::lesson::surprise(surprise)
        ),
    }));
    blocks
}

fn diagnosis(bug: &PlayedVariant) -> Vec<Slide> {
    let evidence = evidence(bug);
    let (mut slides, card) = match subject(bug) {
        Some(found) => (
            fault::slides(found, &evidence),
            fault::card(found, &evidence),
        ),
        None => (Vec::new(), outcome::verdict(bug.simulator.verdict, &[])),
    };
    let mut reasons = vec![Block::Prose(bug.variant.why.clone())];
    reasons.extend(on_device(bug));
    let body = Body::Columns(vec![card], reasons);
    slides.push(Slide::new("The finding", "What the simulator finds", body));
    slides
}

fn changes(played: &PlayedVariant) -> Vec<Block> {
    played
        .changes
        .iter()
        .map(Listing::diff)
        .map(Block::Listing)
        .collect()
}

fn another_bug(played: &PlayedVariant) -> Vec<Slide> {
    const CHAPTER: &str = "Another bug";
    let code = if played.changes.is_empty() {
        program(played, false)
    } else {
        changes(played)
    };
    let summary = outcome::summary(&played.simulator, &evidence(played));
    let opening = Slide::new(CHAPTER, &played.variant.title, Body::Columns(code, summary));
    let renamed = |slide| Slide {
        chapter: CHAPTER.into(),
        ..slide
    };
    [opening]
        .into_iter()
        .chain(diagnosis(played).into_iter().map(renamed))
        .collect()
}

fn wrong_fix(played: &PlayedVariant) -> Slide {
    let (variant, run) = (&played.variant, &played.simulator);
    let mut offer: Vec<Block> = prose(&variant.tempts).into_iter().collect();
    offer.extend(changes(played));
    let mut proof = vec![outcome::verdict(run.verdict, &run.findings)];
    if variant
        .vote
        .as_ref()
        .is_none_or(|vote| vote.because != variant.why)
    {
        proof.push(Block::Prose(variant.why.clone()));
    }
    let headline = subject(played).map(|found| Wording::of(found).headline);
    proof.extend(headline.map(|headline| Block::Text(format!("In this run, {headline}."))));
    proof.extend(on_device(played));
    let body = match &variant.vote {
        Some(vote) => Body::Question(offer, asked(vote, proof)),
        None => Body::Columns(offer, proof),
    };
    Slide::new(FIXES, format!("Try: {}", variant.title), body)
}

fn fix(played: &PlayedVariant, bug: &PlayedVariant) -> Slide {
    let (evidence, run) = (evidence(played), &played.simulator);
    let mut proof = vec![
        outcome::verdict(run.verdict, &run.findings),
        Block::Prose(played.variant.why.clone()),
    ];
    let owners = race_of(bug).and_then(|race| picture::owners(race, &evidence));
    let drawn = owners
        .map(Block::Grid)
        .or_else(|| picture::per_line(&evidence.costs).map(Block::Bars));
    match drawn {
        Some(drawn) => proof.push(drawn),
        None => proof.extend(
            outcome::results(&run.outputs).flat_map(|held| outcome::result(held, &evidence)),
        ),
    }
    let mut code = changes(played);
    code.extend(on_device(played));
    Slide::new(
        FIXES,
        format!("Fix: {}", played.variant.title),
        Body::Columns(code, proof),
    )
}

/// The question comes before the rule that answers it.
fn exit(lesson: &lesson::Lesson) -> Vec<Slide> {
    const CHAPTER: &str = "Your turn";
    let question = lesson.exit_question.iter().map(|question| {
        let body = Body::Question(Vec::new(), asked(question, Vec::new()));
        Slide::new(CHAPTER, "One last question", body)
    });
    let mut practice = Vec::new();
    if lesson.folder.has(EXERCISE_FILE) {
        let folder = shell_word(&lesson.folder.argument());
        let name = shell_word(&lesson.name);
        practice.push(Block::Text("Now fix it yourself:".into()));
        practice.push(Block::Command(vec![
            format!("playground practice init lab {folder}"),
            "cd lab".into(),
            format!("playground practice {name}"),
        ]));
    }
    let rule = Block::Prose(
        lesson
            .takeaway
            .clone()
            .unwrap_or_else(|| lesson.teaches.clone()),
    );
    let parting = Slide::new(
        CHAPTER,
        "What to remember",
        Body::Columns(vec![rule], practice),
    );
    question.chain([parting]).collect()
}
