//! Links: making them, knowing them again by the hash of their key, and how often each may ask.

use std::num::NonZeroU32;

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use handwave_study::{
    Hash, Id,
    access::Role,
    api::{Link, Seat},
};
use serde::{Deserialize, Serialize};
use sqlx::{AnyConnection, FromRow, Row as _, any::AnyRow};

use crate::{Failure, Hub, new_id, random};

const ROLES: [(Role, &str); 6] = [
    (Role::Admin, "admin"),
    (Role::Owner, "owner"),
    (Role::Annotator, "annotator"),
    (Role::Viewer, "viewer"),
    (Role::Invitation, "invitation"),
    (Role::Participant, "participant"),
];
pub const KEY_BYTES: usize = 16;

/// A link as it is stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    pub id: Id,
    pub hash: Hash,
    pub seat: Seat,
    /// The invitation that it was traded for.
    pub parent: Option<Id>,
    /// Empty while it works.
    pub ended: String,
    pub spent: i64,
}

impl FromRow<'_, AnyRow> for Row {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let text = |column: &str| row.try_get::<String, _>(column);
        let id = |column: &str| text(column).map(|text| text.parse::<Id>().ok());
        let (role, hash) = (text("role")?, text("hash")?.parse().unwrap_or_default());
        let role = ROLES.iter().find(|(_, name)| *name == role).ok_or(sqlx::Error::RowNotFound)?.0;
        let seat = Seat {
            person: id("person")?.unwrap_or_default(),
            role,
            study: id("study")?.unwrap_or_default(),
            name: text("name")?,
        };
        Ok(Self {
            id: id("id")?.unwrap_or_default(),
            hash,
            seat,
            parent: id("parent")?,
            ended: text("ended")?,
            spent: row.try_get("spent")?,
        })
    }
}

impl Row {
    /// With the key that it was made for, or else a new one.
    pub fn new(seat: Seat, key: Option<String>) -> (Self, String) {
        let key = key.unwrap_or_else(|| hex::encode(random::<KEY_BYTES>()));
        (
            Self {
                id: new_id(),
                hash: Hash::of_bytes(key.as_bytes()),
                seat,
                parent: None,
                ended: String::new(),
                spent: 0,
            },
            key,
        )
    }

    pub async fn of_key(connection: &mut AnyConnection, key: &str) -> Result<Option<Self>, Failure> {
        let query =
            sqlx::query_as("SELECT * FROM links WHERE hash = $1").bind(Hash::of_bytes(key.as_bytes()).to_string());
        Ok(query.fetch_optional(connection).await?)
    }

    /// Oldest first.
    pub async fn of_study(connection: &mut AnyConnection, study: Id) -> Result<Vec<Self>, Failure> {
        Ok(sqlx::query_as("SELECT * FROM links WHERE study = $1 ORDER BY place")
            .bind(study.to_string())
            .fetch_all(connection)
            .await?)
    }

    /// A link that is here already stays as it is, except that it ends if this one has.
    pub async fn insert(&self, connection: &mut AnyConnection) -> Result<(), Failure> {
        let Seat { person, role, study, name } = &self.seat;
        let role = ROLES.iter().find(|(own, _)| own == role).expect("every role has a name").1;
        let insert = sqlx::query(
            "INSERT INTO links VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT (id) DO UPDATE
             SET ended = excluded.ended WHERE links.ended = ''",
        );
        let insert = insert
            .bind(self.id.to_string())
            .bind(self.hash.to_string())
            .bind(study.to_string())
            .bind(person.to_string())
            .bind(role);
        let insert = insert
            .bind(name.replace('\0', ""))
            .bind(self.parent.map(|id| id.to_string()).unwrap_or_default())
            .bind(self.ended.clone());
        insert.bind(self.spent).bind(jiff::Timestamp::now().as_microsecond()).execute(connection).await?;
        Ok(())
    }

    pub fn check(&self) -> Result<(), Failure> {
        check_ended(&self.ended)
    }

    pub fn shown(self, key: Option<String>) -> Link {
        Link { id: self.id, seat: self.seat, revoked: !self.ended.is_empty(), key }
    }
}

pub fn check_ended(ended: &str) -> Result<(), Failure> {
    match ended {
        "" => Ok(()),
        "withdrawn" => Err(Failure::Withdrawn),
        "deleted" => Err(Failure::Deleted),
        _ => Err(Failure::Revoked),
    }
}

impl Hub {
    /// The key of a new link for the administrator, which revokes the one before. Unless `anew`, only if there is none.
    pub async fn admin_key(&self, anew: bool) -> Result<Option<String>, Failure> {
        let mut transaction = self.database.begin_alone().await?;
        let revoke = sqlx::query("UPDATE links SET ended = $1 WHERE role = 'admin' AND ended = ''").bind(if anew {
            "revoked"
        } else {
            ""
        });
        if revoke.execute(&mut *transaction).await?.rows_affected() > 0 && !anew {
            return Ok(None);
        }
        let (row, key) =
            Row::new(Seat { person: new_id(), role: Role::Admin, study: Id::default(), name: String::new() }, None);
        row.insert(&mut transaction).await?;
        transaction.commit().await?;
        Ok(Some(key))
    }
}

/// Limits are by link and never by address, so a whole class behind one address gets through.
pub struct Rates([DefaultKeyedRateLimiter<Id>; 3]);

impl Default for Rates {
    fn default() -> Self {
        let limiter = |(each_second, at_once): (u32, u32)| {
            let [each_second, at_once] = [each_second, at_once].map(|count| NonZeroU32::new(count).expect("none is 0"));
            RateLimiter::keyed(Quota::per_second(each_second).allow_burst(at_once))
        };
        Self([(20, 200), (50, 3000), (2000, 20_000)].map(limiter))
    }
}

impl Rates {
    pub fn check(&self, link: &Row) -> Result<(), Failure> {
        let limiter = match link.seat.role {
            Role::Participant => &self.0[0],
            Role::Invitation => &self.0[1],
            _ => &self.0[2],
        };
        limiter.check_key(&link.id).map_err(|_| Failure::TooFrequent)
    }

    pub fn forget_idle(&self) {
        self.0.iter().for_each(DefaultKeyedRateLimiter::retain_recent);
    }
}
