//! `:check`, which finds unsupported constructs without running anything.

use insta::assert_snapshot;

use crate::{after, transcript};

#[test]
fn every_construct_is_listed_and_nothing_runs() {
    let cell = ":check
from decimal import Decimal
print('ran')
def never_called(a):
    return np.ma.array(a), eval('a')
class Job:
    async def wait(self):
        pass
items.append(a * 2)
items[0].dump('file')
for i in range(3):
    np.busday_count(i)
    np.is_busday(i)
!ls";
    let mut session = after(&["import numpy as np\na = np.ones(3)\nitems = []"]);
    assert_snapshot!(transcript(&mut session, &[cell, "items"]));
}

#[test]
fn the_modules_beside_a_file_are_checked_too() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("main.py"), "import helper\nprint(helper.twice(2))\n").unwrap();
    let command = format!(":check {}", folder.path().join("main.py").display());
    for (body, wanted) in [("2 * x", "nothing unsupported was found"), ("exec(x)", "the builtin exec is not supported")]
    {
        std::fs::write(folder.path().join("helper.py"), format!("def twice(x):\n    return {body}\n")).unwrap();
        let shown = transcript(&mut after(&[]), &[&command]);
        assert!(shown.contains(wanted), "{shown}");
    }
}
