//! Every route, with the roles that may use it.

mod class;
mod events;
mod export;
mod files;
mod model;
mod people;
mod request;
mod status;
mod studies;

use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    extract::State,
    handler::Handler,
    middleware::from_fn_with_state,
    routing::{MethodFilter, any, get, on},
};
use handwave_study::access::Role::{self, *};
use serde_json::{Value, json};
use url::Url;

use crate::{Failure, Hub};

type Shared = State<Arc<Hub>>;

/// The pools and the bucket's client would keep trying for far longer than whoever asks.
const HEALTH_PATIENCE: Duration = Duration::from_secs(2);

const ANYONE: &[Role] = &[Admin, Owner, Annotator, Viewer, Invitation, Participant];
const IN_THE_STUDY: &[Role] = &[Owner, Annotator, Viewer, Invitation, Participant];

struct Table(Router<Arc<Hub>>, Arc<Hub>);

impl Table {
    fn add<T: 'static>(
        self,
        method: MethodFilter,
        path: &str,
        roles: &'static [Role],
        handler: impl Handler<T, Arc<Hub>>,
    ) -> Self {
        let guarded = on(method, handler).route_layer(from_fn_with_state((self.1.clone(), roles), request::admit));
        Self(self.0.route(&format!("/api/{path}"), guarded), self.1)
    }
}

pub fn all(hub: Arc<Hub>, public_url: Option<Url>) -> Router {
    use MethodFilter as M;
    #[rustfmt::skip]
    let Table(routes, hub) = Table(Router::new(), hub)
        .add(M::GET,    "seat",                                 ANYONE,                                   people::seat)
        .add(M::DELETE, "seat",                                 &[Participant],                           people::leave)
        .add(M::GET,    "studies",                              &[Admin],                                 studies::list)
        .add(M::POST,   "studies",                              &[Admin],                                 studies::create)
        .add(M::DELETE, "studies/{study}",                      &[Admin, Owner],                          studies::delete)
        .add(M::GET,    "studies/{study}/notice",               IN_THE_STUDY,                             status::notice)
        .add(M::GET,    "studies/{study}/status",               IN_THE_STUDY,                             status::status)
        .add(M::GET,    "studies/{study}/events",               &[Owner, Annotator, Viewer, Participant], events::pull)
        .add(M::POST,   "studies/{study}/events",               &[Owner, Annotator, Participant],         events::push)
        .add(M::POST,   "studies/{study}/import",               &[Owner],                                 events::import)
        .add(M::GET,    "studies/{study}/recordings/{hash}",    IN_THE_STUDY,                             files::get)
        .add(M::PUT,    "studies/{study}/recordings/{hash}",    &[Owner, Participant],                    files::put)
        .add(M::POST,   "studies/{study}/export",               &[Owner, Viewer],                         export::export)
        .add(M::GET,    "studies/{study}/links",                &[Owner],                                 people::links)
        .add(M::POST,   "studies/{study}/links",                &[Admin, Owner],                          people::invite)
        .add(M::DELETE, "studies/{study}/links/{link}",         &[Owner],                                 people::revoke)
        .add(M::POST,   "studies/{study}/participants",         &[Invitation],                            people::join)
        .add(M::DELETE, "studies/{study}/participants/{who}",   &[Owner, Participant],                    people::withdraw)
        .add(M::GET,    "studies/{study}/model",                &[Owner, Annotator, Viewer, Participant], model::get)
        .add(M::PUT,    "studies/{study}/model",                &[Owner],                                 model::put)
        .add(M::DELETE, "studies/{study}/model",                &[Owner],                                 model::delete)
        .add(M::GET,    "studies/{study}/turns",                &[Participant],                           class::state)
        .add(M::POST,   "studies/{study}/turns",                &[Participant],                           class::reserve);
    let site = json!({ "url": public_url.map(String::from) });
    routes
        .route("/healthz", get(health))
        .route("/api/site", get(|| async { Json(site) }))
        .route("/api/{*rest}", any(|| async { Failure::NotFound("route") }))
        .with_state(hub)
}

async fn health(State(hub): Shared) -> Result<Json<Value>, Failure> {
    let database = async {
        let asking = sqlx::query("SELECT id FROM studies LIMIT 1").fetch_optional(&hub.database.reading);
        Ok(asking.await.map(drop)?)
    };
    let checks = futures::future::try_join(database, hub.objects.check());
    let silent = |_| Failure::Internal("the database or the storage does not answer".into());
    tokio::time::timeout(HEALTH_PATIENCE, checks).await.map_err(silent)??;
    Ok(Json(json!({ "status": "ok" })))
}
