//! Makes Tab and Backspace move by a whole level while the cursor is in a line's indentation.

use rustyline::history::History;
use rustyline::{
    Cmd, ConditionalEventHandler, Editor, Event, EventContext, EventHandler, Helper, KeyCode, KeyEvent, Modifiers,
    Movement, RepeatCount,
};

use super::draft::INDENT;

pub fn bind(editor: &mut Editor<impl Helper, impl History>) {
    let key = |code| KeyEvent(code, Modifiers::NONE);
    editor.bind_sequence(key(KeyCode::Tab), EventHandler::Conditional(Box::new(Indent)));
    editor.bind_sequence(key(KeyCode::Backspace), EventHandler::Conditional(Box::new(Dedent)));
}

struct Indent;

impl ConditionalEventHandler for Indent {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, context: &EventContext<'_>) -> Option<Cmd> {
        margin(context).map(|_| Cmd::Insert(1, INDENT.into()))
    }
}

struct Dedent;

impl ConditionalEventHandler for Dedent {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, context: &EventContext<'_>) -> Option<Cmd> {
        // In a multi-line cell from the history, rustyline would also dedent the lines below the cursor.
        let is_last_line = !context.line()[context.pos()..].contains('\n');
        margin(context)
            .filter(|&columns| is_last_line && columns > 0 && columns.is_multiple_of(INDENT.len()))
            .map(|_| Cmd::Dedent(Movement::WholeLine))
    }
}

/// The cursor's column, if only spaces precede it on its line.
fn margin(context: &EventContext<'_>) -> Option<usize> {
    let before = context.line()[..context.pos()].rsplit('\n').next()?;
    before.bytes().all(|byte| byte == b' ').then_some(before.len())
}
