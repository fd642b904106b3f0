//! The `handwave` command.

mod commands;
mod data;
mod destination;
mod draft;
mod models;
mod output;
mod place;
mod recipes;
mod reports;
mod site;
mod stopping;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::{commands::*, output::Output};

/// Training frees and allocates large buffers at every step, which the system's allocator hands back to the kernel.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Turns any phone or laptop into a gesture sensor.
#[derive(Parser)]
#[command(name = "handwave", version, after_help = "Start with `handwave serve`, and open the address that it prints.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print JSON Lines, and nothing else, on standard output
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    Serve(serve::Serve),
    Inspect(inspect::Inspect),
    Train(train::Train),
    Predict(predict::Predict),
    Detect(detect::Detect),
    Evaluate(evaluate::Evaluate),
    Verify(verify::Verify),
    Calibrate(calibrate::Calibrate),
    Cluster(cluster::Cluster),
    Convert(convert::Convert),
    Simulate(simulate::Simulate),
    AdminLink(upkeep::AdminLink),
    Backup(upkeep::Backup),
    Restore(upkeep::Restore),
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let output = Output::new(arguments.json);
    let result = match arguments.command {
        Command::Serve(command) => command.run(&output),
        Command::Inspect(command) => command.run(&output),
        Command::Train(command) => command.run(&output),
        Command::Predict(command) => command.run(&output),
        Command::Detect(command) => command.run(&output),
        Command::Evaluate(command) => command.run(&output),
        Command::Verify(command) => command.run(&output),
        Command::Calibrate(command) => command.run(&output),
        Command::Cluster(command) => command.run(&output),
        Command::Convert(command) => command.run(&output),
        Command::Simulate(command) => command.run(&output),
        Command::AdminLink(command) => command.run(&output),
        Command::Backup(command) => command.run(&output),
        Command::Restore(command) => command.run(&output),
    };
    if let Err(error) = result {
        output.fail(format_args!("{error:#}"));
    }
    output.status()
}
