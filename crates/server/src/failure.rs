//! Why a request fails, with a code that programs can rely on.

use std::{error::Error, io};

use axum::{
    Json,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use handwave_study::api::Problem;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Failure {
    #[error("this needs a link, and the server does not know the one that was given")]
    Unauthorized,
    #[error("this link has been revoked")]
    Revoked,
    #[error("this link may not do that")]
    Forbidden,
    #[error("there is no such {0}")]
    NotFound(&'static str),
    #[error("this study has been deleted")]
    Deleted,
    #[error("this participant has withdrawn")]
    Withdrawn,
    #[error("it belongs to a participant who has withdrawn")]
    Erased,
    #[error("this study is closed")]
    Closed,
    #[error("this study has all the participants that it needs")]
    Full,
    #[error("{0}")]
    Malformed(String),
    #[error("it is larger than the limit of {} MB", .0 >> 20)]
    TooLarge(u64),
    #[error("this link has sent as much as it may")]
    Quota,
    #[error("this link is asking too often")]
    TooFrequent,
    #[error("the server's disk is full")]
    StorageFull,
    /// The cause goes to the log, and not to the client.
    #[error("{0}")]
    Internal(String),
}

impl Failure {
    fn status(&self) -> (StatusCode, &'static str) {
        match self {
            Self::Unauthorized => (StatusCode::UNAUTHORIZED, "unauthorized"),
            Self::Revoked => (StatusCode::UNAUTHORIZED, "revoked"),
            Self::Forbidden => (StatusCode::FORBIDDEN, "forbidden"),
            Self::NotFound(_) => (StatusCode::NOT_FOUND, "not-found"),
            Self::Deleted => (StatusCode::GONE, "deleted"),
            Self::Withdrawn => (StatusCode::GONE, "withdrawn"),
            Self::Erased => (StatusCode::GONE, "erased"),
            Self::Closed => (StatusCode::CONFLICT, "closed"),
            Self::Full => (StatusCode::CONFLICT, "full"),
            Self::Malformed(_) => (StatusCode::BAD_REQUEST, "malformed"),
            Self::TooLarge(_) => (StatusCode::PAYLOAD_TOO_LARGE, "too-large"),
            Self::Quota => (StatusCode::PAYLOAD_TOO_LARGE, "quota"),
            Self::TooFrequent => (StatusCode::TOO_MANY_REQUESTS, "too-frequent"),
            Self::StorageFull => (StatusCode::INSUFFICIENT_STORAGE, "storage-full"),
            Self::Internal(_) => (StatusCode::INTERNAL_SERVER_ERROR, "internal"),
        }
    }

    pub fn problem(&self) -> Problem {
        let message = if let Self::Internal(_) = self {
            "the server has failed; its log says why".into()
        } else {
            self.to_string()
        };
        Problem { code: self.status().1.into(), message }
    }

    pub fn malformed(cause: impl ToString) -> Self {
        Self::Malformed(cause.to_string())
    }

    fn of(error: &(dyn Error + 'static)) -> Self {
        let is_full = |cause: &(dyn Error + 'static)| {
            let by_system = cause
                .downcast_ref::<io::Error>()
                .is_some_and(|it| matches!(it.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded));
            // SQLite's code for it, and PostgreSQL's.
            let code = cause.downcast_ref::<sqlx::Error>().and_then(|it| it.as_database_error()?.code());
            by_system || code.is_some_and(|code| ["13", "53100"].contains(&&*code))
        };
        if std::iter::successors(Some(error), |cause| (*cause).source()).any(is_full) {
            Self::StorageFull
        } else {
            Self::Internal(error.to_string())
        }
    }
}

macro_rules! from_errors {
    ($($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self::of(&error)
            }
        }
    )*};
}

from_errors!(
    io::Error,
    hex::FromHexError,
    handwave_formats::Cause,
    handwave_study::log::LogError,
    object_store::Error,
    rcgen::Error,
    serde_json::Error,
    sqlx::Error,
    sqlx::migrate::MigrateError,
    tokio::task::JoinError
);

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        if matches!(self, Self::Internal(_) | Self::StorageFull) {
            tracing::error!(cause = %self);
        }
        let retry = (self == Self::TooFrequent).then_some([(header::RETRY_AFTER, "1")]);
        (self.status().0, retry, Json(self.problem())).into_response()
    }
}
