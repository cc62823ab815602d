//! Answers GradBench's protocol: one JSON message per line on stdin, one reply per line on stdout.
#![forbid(unsafe_code)]

mod evals;
mod timer;

use serde::Deserialize;
use serde_json::{Value, json};
use std::io::{self, BufRead, Write};
use std::panic;
use timer::Timer;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Deserialize)]
struct Message {
    id: i64,
    kind: String,
    #[serde(default)]
    module: String,
    #[serde(default)]
    function: String,
    #[serde(default)]
    input: Value,
}

fn main() -> Result<()> {
    let mut stdout = io::stdout().lock();
    for line in io::stdin().lock().lines() {
        let message: Message = serde_json::from_str(&line?)?;
        let id = message.id;
        let mut reply = answer(message)
            .unwrap_or_else(|error| json!({"success": false, "error": error.to_string()}));
        reply["id"] = id.into();
        writeln!(stdout, "{reply}")?;
        stdout.flush()?;
    }
    Ok(())
}

fn answer(message: Message) -> Result<Value> {
    match message.kind.as_str() {
        "start" => Ok(json!({"tool": "autodiff-runtime"})),
        "define" => evals::find(&message.module).map(|_| json!({"success": true})),
        // An index out of range in one input must not end the run.
        "evaluate" => panic::catch_unwind(|| evaluate(message))
            .unwrap_or_else(|_| Err("the input does not fit the eval; see stderr".into())),
        _ => Ok(json!({})),
    }
}

fn evaluate(message: Message) -> Result<Value> {
    let mut timer = Timer::for_input(&message.input);
    let output = evals::find(&message.module)?(&message.function, message.input, &mut timer)?;
    Ok(json!({"success": true, "output": output, "timings": timer.timings()}))
}
