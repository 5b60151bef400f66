from _jitclass import jitclass
