//! The parameters of pyplot's functions and methods, for help. The library passes all their arguments on to
//! `jitpad-plot`, so its source names none.

use jitpad_ir::Type;

/// The parameters of `name`, if `ty` is one of the functions that pyplot makes to pass its arguments on.
pub fn parameters(ty: Type, name: &str) -> Option<String> {
    ty.function().filter(|function| function.name == "<lambda>")?;
    let positional = match name.trim_start_matches("set_") {
        "scatter" => "x, y, s=None, c=None",
        "bar" => "x, height, width=0.8, bottom=None",
        "barh" => "y, width, height=0.8, left=None",
        "fill_between" => "x, y1, y2=0",
        "axhline" => "y=0",
        "axvline" => "x=0",
        "imshow" => "X, cmap=None",
        "text" => "x, y, s",
        "title" => "label",
        "suptitle" => "t",
        "xlabel" => "xlabel",
        "ylabel" => "ylabel",
        "xlim" => "left=None, right=None",
        "ylim" => "bottom=None, top=None",
        "xscale" | "yscale" => "value",
        "xticks" | "yticks" => "ticks=None, labels=None",
        "grid" => "visible=None",
        "colorbar" => "mappable=None",
        "savefig" => "fname",
        _ => "*args",
    };
    Some(format!("{positional}, **kwargs"))
}
