use axum::routing::{get, post};
use axum::Router;

mod gates;

const API: &str = "/api";

async fn level() -> &'static str {
    "level"
}

async fn ring() -> &'static str {
    "ring"
}

pub fn routes() -> Router {
    let api = Router::new().nest("/gates", gates::router()).route("/level", get(level));
    Router::new().nest(API, api).merge(Router::new().route("/bell", post(ring))).with_state(())
}
