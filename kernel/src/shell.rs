//! The session thread: handles the requests that need the session, one at a time.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use jitpad_session::{Completeness, Error, Outcome, Output, Session, completeness};
use jupyter_protocol::{
    CodeMirrorMode, CommClose, CommInfoReply, CompleteReply, ErrorOutput, ExecuteInput, ExpressionResult, HistoryReply,
    InspectReply, KernelInfoReply, LanguageInfo, Payload, ReplyError, ReplyStatus, Status, UnknownMessage,
};
use serde_json::{Value, json};

use crate::history::History;
use crate::outbox::Outbox;
use crate::publisher::{Bars, COLOR, Publisher, media};
use crate::request::{Action, Execute, Request};
use crate::stdin::Stdin;

/// After a cell fails, how long to wait for the rest of a "run all" to arrive, so that it can be aborted.
const ABORT_DELAY: Duration = Duration::from_millis(50);

pub struct Shell {
    session: Session,
    inbox: mpsc::Receiver<Request>,
    outbox: Outbox,
    stdin: Rc<Stdin>,
    history: History,
    bars: Bars,
    /// Requests that were sent before the client could know that a cell had failed. Their cells are aborted.
    to_abort: Vec<Request>,
}

impl Shell {
    /// Creates the shell. `lines` receives the client's replies to `input()`.
    pub fn new(
        mut session: Session,
        inbox: mpsc::Receiver<Request>,
        outbox: Outbox,
        lines: mpsc::Receiver<String>,
    ) -> Shell {
        session.show_figures_after_cells();
        session.show_launches_after(Duration::from_secs(1));
        let interrupt = session.interrupt_flag();
        let stdin = Rc::new(Stdin { request: None.into(), outbox: outbox.clone(), lines, interrupt });
        let shared = stdin.clone();
        session.set_input(move |prompt| shared.read(prompt));
        Shell { session, inbox, outbox, stdin, history: History::default(), bars: Bars::new(), to_abort: Vec::new() }
    }

    pub fn serve(mut self) {
        while let Ok(request) = self.inbox.recv()
            && !self.outbox.is_closed()
        {
            self.handle(request, false);
            for request in std::mem::take(&mut self.to_abort) {
                self.handle(request, true);
            }
        }
    }

    fn handle(&mut self, request: Request, abort: bool) {
        let request = &Arc::new(request);
        self.outbox.broadcast(request, Status::busy());
        match &request.action {
            Action::ExecuteRequest(_) if abort => self.outbox.reply(request, self.execute_reply("aborted", json!({}))),
            Action::Malformed(why) => {
                let error = json!({ "ename": "ValueError", "evalue": format!("the request cannot be read: {why}"), "traceback": [] });
                self.outbox.reply(request, self.execute_reply("error", error));
            }
            Action::ExecuteRequest(execute) => {
                let reply = self.execute(request, execute);
                self.outbox.reply(request, reply);
            }
            Action::KernelInfoRequest {} => self.outbox.reply(request, kernel_info()),
            Action::IsCompleteRequest { code } => self.outbox.reply(request, is_complete(code)),
            Action::CompleteRequest { code, cursor_pos } => {
                let reply = self.complete(code, *cursor_pos);
                self.outbox.reply(request, reply);
            }
            Action::InspectRequest { code, cursor_pos, detail_level } => {
                let found = self.session.inspect(code, byte_offset(code, *cursor_pos), *detail_level > 0);
                let data = found.as_ref().map(media).unwrap_or_default();
                self.outbox.reply(request, InspectReply { found: found.is_some(), data, ..InspectReply::default() });
            }
            Action::HistoryRequest(query) => self.outbox.reply(request, HistoryReply::new(self.history.find(query))),
            Action::CommInfoRequest {} => self.outbox.reply(request, CommInfoReply::default()),
            // A comm whose target is unknown must be closed at once, and jitpad has no targets.
            Action::CommOpen { comm_id } => {
                self.outbox.broadcast(request, CommClose { comm_id: comm_id.clone(), ..CommClose::default() });
            }
            Action::CommMsg {} | Action::CommClose {} => {}
            Action::InterruptRequest {} | Action::ShutdownRequest { .. } | Action::InputReply { .. } => {
                unreachable!("the sockets' thread answers these")
            }
        }
        self.outbox.broadcast(request, Status::idle());
    }

    fn execute(&mut self, request: &Arc<Request>, execute: &Execute) -> UnknownMessage {
        self.stdin.request.replace(execute.allow_stdin.then(|| request.clone()));
        let (outcome, error) = self.run(request, execute);
        let error = match outcome {
            Outcome::Exit(status) if status != 0 => {
                Some(Error { class: "SystemExit".into(), message: status.to_string(), hint: None, frames: Vec::new() })
            }
            _ => error,
        };
        let Some(error) = error else {
            let payload = (outcome == Outcome::Exit(0)).then_some(Payload::AskExit { keepkernel: false });
            let expressions = execute.user_expressions.iter().flatten();
            let values: HashMap<_, _> = expressions.map(|(name, code)| (name.clone(), self.evaluate(code))).collect();
            return self.execute_reply("ok", json!({ "payload": payload.as_slice(), "user_expressions": values }));
        };

        let ReplyError { ename, evalue, traceback } = reply_error(&error);
        if !execute.silent {
            self.outbox.broadcast(request, ErrorOutput { ename, evalue, traceback });
            if execute.stop_on_error {
                std::thread::sleep(ABORT_DELAY);
                self.to_abort.extend(self.inbox.try_iter());
            }
        }
        self.execute_reply("error", json!(reply_error(&error)))
    }

    /// Runs the code and broadcasts its outputs, except for the error, which it returns.
    fn run(&mut self, request: &Arc<Request>, execute: &Execute) -> (Outcome, Option<Error>) {
        let Execute { code, silent, store_history, .. } = execute;
        let Shell { session, outbox, history, bars, .. } = self;
        // The session counts the same cells, so that the `<cell N>` of an error is the notebook's `[N]`.
        let is_counted = *store_history && !silent && !code.trim().is_empty();
        if is_counted {
            history.push(code);
        }
        if !silent {
            outbox.broadcast(request, ExecuteInput { code: code.clone(), execution_count: history.count() });
        }
        let mut publisher = Publisher::new(outbox, request, bars);
        let mut error = None;
        let sink = &mut |output| match output {
            Output::Error(raised) => error = Some(raised),
            _ if *silent => {}
            _ => {
                if let Some(repr) = output.repr().filter(|_| is_counted) {
                    history.set_latest_value(repr);
                }
                publisher.publish(output, history.count());
            }
        };
        let outcome = match (is_counted, silent) {
            (true, _) => session.run_cell(code, sink),
            (false, false) => session.run_aside(code, sink),
            (false, true) => return (session.run_command(code, sink), error),
        };
        (outcome, error)
    }

    fn evaluate(&mut self, expression: &str) -> ExpressionResult {
        let mut result = Output::Value("None".into());
        self.session.run_aside(expression, &mut |output| {
            if output.repr().is_some() || matches!(output, Output::Error(_)) {
                result = output;
            }
        });
        let Output::Error(error) = result else {
            return ExpressionResult::Ok { data: media(&result), metadata: serde_json::Map::new() };
        };
        let ReplyError { ename, evalue, traceback } = reply_error(&error);
        ExpressionResult::Error { ename, evalue, traceback }
    }

    /// Built by hand, because `ExecuteReply` has the fields of a success whatever its status.
    fn execute_reply(&self, status: &str, mut content: Value) -> UnknownMessage {
        content["status"] = json!(status);
        content["execution_count"] = json!(self.history.count());
        UnknownMessage { msg_type: "execute_reply".into(), content }
    }

    fn complete(&mut self, code: &str, cursor: usize) -> CompleteReply {
        let end = byte_offset(code, cursor);
        let completions = self.session.complete(code, end);
        let [cursor_start, cursor_end] = [completions.start, end].map(|byte| code[..byte].chars().count());
        CompleteReply { matches: completions.candidates, cursor_start, cursor_end, ..CompleteReply::default() }
    }
}

/// Converts the protocol's cursor position, in code points, to the session's, in bytes.
fn byte_offset(code: &str, cursor: usize) -> usize {
    code.char_indices().nth(cursor).map_or(code.len(), |(byte, _)| byte)
}

pub fn kernel_info() -> KernelInfoReply {
    let version = env!("CARGO_PKG_VERSION");
    KernelInfoReply {
        status: ReplyStatus::Ok,
        protocol_version: "5.3".into(),
        implementation: "jitpad".into(),
        implementation_version: version.into(),
        language_info: LanguageInfo {
            name: "python".into(),
            version: "3.11.0".into(),
            mimetype: Some("text/x-python".into()),
            file_extension: Some(".py".into()),
            pygments_lexer: Some("python3".into()),
            codemirror_mode: Some(CodeMirrorMode::python()),
            nbconvert_exporter: Some("python".into()),
        },
        banner: format!("jitpad {version}. Type :help for commands."),
        help_links: Vec::new(),
        debugger: false,
        error: None,
    }
}

/// Built by hand, because `IsCompleteReply` has an `indent` even where the protocol forbids one.
fn is_complete(code: &str) -> UnknownMessage {
    let last_line = code.rsplit('\n').next().unwrap_or_default();
    let margin = &last_line[..last_line.len() - last_line.trim_start().len()];
    let step = if last_line.trim_end().ends_with(':') { "    " } else { "" };
    let content = match completeness(code) {
        Completeness::Invalid => json!({ "status": "invalid" }),
        Completeness::Complete => json!({ "status": "complete" }),
        Completeness::Open if last_line.trim().is_empty() => json!({ "status": "complete" }),
        Completeness::Open | Completeness::Incomplete => {
            json!({ "status": "incomplete", "indent": format!("{margin}{step}") })
        }
    };
    UnknownMessage { msg_type: "is_complete_reply".into(), content }
}

fn reply_error(error: &Error) -> ReplyError {
    let traceback = Output::Error(error.clone()).styled(COLOR).to_string().lines().map(String::from).collect();
    ReplyError { ename: error.class.clone(), evalue: error.message.clone(), traceback }
}
