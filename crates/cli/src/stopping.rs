//! Being told to stop.

use std::io;

/// Is ready at Ctrl+C, or at what a service manager sends. From this call on, neither ends the process by itself.
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let (mut interrupted, mut ended) = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
    };
    #[cfg(not(unix))]
    let (mut interrupted, mut ended) = (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_close()?);
    Ok(async move { tokio::select!(_ = interrupted.recv() => {}, _ = ended.recv() => {}) })
}
