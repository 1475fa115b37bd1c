//! Makes runtimes, and finds one for a match at home.
//!
//! A runtime is a language's interpreter and our runner, as one WebAssembly component. Each
//! language has a recipe here, and its runner is in `resources/runtimes`.

mod home;
mod javascript;
mod python;
mod workspace;

use anyhow::bail;

pub(crate) use home::for_home;
use workspace::Workspace;

use super::{Language, Runtime};

/// The languages that need a runtime.
pub(crate) const LANGUAGES: [Language; 2] = [Language::Python, Language::Javascript];

/// Makes a runtime in a temporary folder, and tells `progress` of each step as it begins.
pub(crate) fn make(language: Language, progress: &dyn Fn(&str)) -> anyhow::Result<Runtime> {
    let workspace = Workspace::new(progress)?;
    Ok(Runtime::new(match language {
        Language::Python => python::make(&workspace)?,
        Language::Javascript => javascript::make(&workspace)?,
        Language::Wasm => bail!("there is no runtime to make for {language}"),
    }))
}
