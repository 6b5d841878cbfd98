//! A router has no table to print, so each path of up to three known words is tried. A handler answers with its name.
use axum::{body, http::Request};
use futures_executor::block_on;
use tower_service::Service;

fn ask(method: &str, path: &str) -> (u16, String) {
    let request = Request::builder().method(method).uri(path).body(body::Body::empty()).unwrap();
    let answer = block_on(lock::routes().call(request)).unwrap();
    let status = answer.status().as_u16();
    (status, String::from_utf8(block_on(body::to_bytes(answer.into_body(), 100)).unwrap().to_vec()).unwrap())
}

fn below(path: &str, depth: u8) {
    // Where any word will do, the others tell nothing more.
    let takes_any = ask("OPTIONS", &format!("{path}/any")).0 != 404;
    for word in if takes_any { &["any"][..] } else { &["api", "bell", "gates", "level"] } {
        let longer = format!("{path}/{word}");
        for method in ["GET", "POST", "PUT", "PATCH", "DELETE"] {
            if let (200, handler) = ask(method, &longer) {
                println!("{method} {} {handler}", longer.replace("/any", "/{any}"));
            }
        }
        if depth > 1 {
            below(&longer, depth - 1);
        }
    }
}

fn main() {
    below("", 3);
}
