fn raise(depth: u8) -> u8 { depth + 1 }
fn lower(depth: u8) -> u8 { depth - 1 }
fn hold(depth: u8) -> u8 { depth }
fn ring(depth: u8) -> u8 { depth * 2 }
fn flash(depth: u8) -> u8 { depth * 3 }

type Handler = fn(u8) -> u8;
struct Order { run: Handler, undo: Handler }
struct Bell { listeners: Vec<Handler> }

static STEPS: [Handler; 2] = [raise, hold];
const ORDERS: &[Order] = &[Order { run: raise, undo: lower }];

fn pick(up: bool) -> Handler { if up { raise } else { lower } }

impl Bell {
    fn listen(&mut self, listener: Handler) { self.listeners.push(listener); }
    fn sound(&self) { for listener in &self.listeners { listener(1); } }
}

pub fn work(bell: &mut Bell) {
    STEPS[0](1);
    (ORDERS[0].undo)(1);
    let chosen = pick(true);
    chosen(1);
    bell.listen(ring);
    let mut by_name = std::collections::HashMap::new();
    by_name.insert("flash", flash as Handler);
    if let Some(found) = by_name.get("flash") { found(1); }
    let _ = Some(1).map(hold);
}
