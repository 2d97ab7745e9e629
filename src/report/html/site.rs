//! The pages of a static site: its index, each lesson, and each finding's explanation.

use maud::{Markup, html};

use super::markup::{inline, markdown};
use super::{brand, deck, document};
use crate::finding::Code;
use crate::lesson::Lesson;
use crate::report::explain::Explanation;
use crate::report::walkthrough::Walkthrough;

const INDEX: &str = "index.html";
const INDEX_FROM_FOLDER: &str = "../index.html";

pub struct SitePage {
    /// Relative to the site's folder.
    pub path: String,
    pub html: String,
}

fn lesson_path(lesson: &Lesson) -> String {
    let in_address = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
    format!(
        "lessons/{}.html",
        lesson.name.replace(|letter| !in_address(letter), "-")
    )
}

fn explanation_path(code: Code) -> String {
    format!("explain/{code}.html")
}

/// `root` leads from the page to the site's folder.
fn lesson_links<'a>(root: &str, lessons: impl IntoIterator<Item = &'a Lesson>) -> Markup {
    html! {
        ol.contents {
            @for lesson in lessons {
                li {
                    a href={ (root) (lesson_path(lesson)) } { (lesson.name) }
                    span { strong { (inline(&lesson.title)) } small { (inline(&lesson.teaches)) } }
                }
            }
        }
    }
}

impl SitePage {
    pub fn index(lessons: &[Lesson]) -> SitePage {
        const TITLE: &str = "Why GPU kernels go wrong";
        let body = html! {
            header.masthead { (brand(None)) }
            main.document {
                h1 { (TITLE) }
                p.text {
                    "Each lesson takes one broken OpenCL program apart. Predict what it does, step through it, \
                     and vote on the fixes. Every value and picture comes from a run on a checking simulator."
                }
                h2 { "Lessons" }
                (lesson_links("", lessons))
                h2 { "What each finding means" }
                ul.contents {
                    @for Explanation { code, summary, .. } in Explanation::all() {
                        li { a href=(explanation_path(code)) { (code) } span { (inline(summary)) } }
                    }
                }
            }
        };
        SitePage {
            path: INDEX.into(),
            html: document(TITLE, body),
        }
    }

    pub fn lesson(lesson: &Lesson, walkthrough: &Walkthrough) -> SitePage {
        SitePage {
            path: lesson_path(lesson),
            html: deck(walkthrough, Some(INDEX_FROM_FOLDER)),
        }
    }

    /// It links to those of `lessons` that teach its code.
    pub fn explanation(explanation: &Explanation, lessons: &[Lesson]) -> SitePage {
        let (code, lessons) = (explanation.code, explanation.taught_by(lessons));
        let body = html! {
            header.masthead { (brand(Some(INDEX_FROM_FOLDER))) span { (code.severity()) "[" (code) "]" } }
            main.document {
                h1 { (code) }
                p.prompt { (inline(explanation.summary)) }
                (markdown(explanation.text))
                @if !lessons.is_empty() { h2 { "Lessons" } (lesson_links("../", lessons)) }
            }
        };
        SitePage {
            path: explanation_path(code),
            html: document(code.name(), body),
        }
    }
}
