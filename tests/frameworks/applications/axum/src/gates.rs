use axum::{routing, Router};

async fn list() -> &'static str {
    "list"
}

async fn open() -> &'static str {
    "open"
}

async fn close() -> &'static str {
    "close"
}

pub fn router() -> Router {
    Router::new().route("/", routing::get(list)).route("/{side}", routing::put(open).delete(close))
}
