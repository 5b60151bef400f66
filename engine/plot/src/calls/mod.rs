//! Dispatches a call to its figure or axes, and implements the calls that concern whole figures.

mod answer;
mod series;
mod settings;
mod style;

use std::path::Path;
use std::sync::atomic::AtomicBool;

pub use self::answer::CallResult;
use crate::arguments::choose;
use crate::figure::{Axes, Figure, Label};
use crate::{Arguments, Error, Handle, Pyplot, Result, Value, draw};

const MAX_AXES: usize = 1024;

impl Pyplot {
    /// Calls a method of a figure or an axes. For pyplot's module-level functions, `receiver` is 0.
    pub fn call(&mut self, receiver: Handle, mut args: Arguments, interrupt: &AtomicBool) -> Result<CallResult> {
        let args = &mut args;
        let answer = match &*args.function.clone() {
            "figure" => CallResult::Handles(self.new_figure(args)?.handle, 1),
            "subplots" => self.subplots(args)?,
            "subplot" => self.subplot(receiver, args)?,
            "gcf" => CallResult::Handles(self.figure(receiver)?.handle, 1),
            "gca" => self.axes(receiver).map(|(figure, index)| CallResult::Handles(figure.axes[index].handle, 1))?,
            "suptitle" => {
                self.figure(receiver)?.title = style::label(args, "t", 12.0)?;
                CallResult::Nothing
            }
            "colorbar" => self.colorbar(receiver, args)?,
            // Every figure already gets a tight layout.
            "tight_layout" => CallResult::Nothing,
            "clf" => {
                let figure = self.figure(receiver)?;
                figure.axes = Vec::new();
                figure.title = Label::default();
                figure.is_shared = [false; 2];
                CallResult::Nothing
            }
            "close" => self.close(args)?,
            "savefig" => save(self.figure(receiver)?, args, interrupt)?,
            "show" if receiver == 0 => {
                args.keyword::<bool>("block")?;
                CallResult::Show(self.show(interrupt)?)
            }
            "show" => {
                let figure = self.figure(receiver)?;
                figure.is_open = false;
                CallResult::Show(vec![draw::picture(figure, figure.dpi, interrupt)?])
            }
            _ => self.call_axes(receiver, args)?,
        };
        args.finish().map(|()| answer)
    }

    fn call_axes(&mut self, receiver: Handle, args: &mut Arguments) -> Result<CallResult> {
        let (figure, index) = self.axes(receiver)?;
        let Some(mut made) = series::make(figure, index, args)? else { return settings::call(figure, index, args) };
        // Check the arguments first, so that a rejected call draws nothing.
        args.finish()?;
        let answer = CallResult::Handles(self.last_handle + 1, made.len());
        for series in made.iter_mut() {
            series.handle = self.new_handle();
        }
        let (figure, index) = self.axes(receiver)?;
        figure.axes[index].series.extend(made);
        Ok(answer)
    }

    fn new_handle(&mut self) -> Handle {
        self.last_handle += 1;
        self.last_handle
    }

    fn new_figure(&mut self, args: &mut Arguments) -> Result<&mut Figure> {
        let inches = args.keyword("figsize")?.unwrap_or([6.4, 4.8]);
        let dpi = args.keyword("dpi")?.unwrap_or(100.0);
        args.choice("layout", &[("tight", ()), ("constrained", ())])?;
        args.keyword::<bool>("tight_layout|constrained_layout")?;
        args.finish()?;
        draw::pixels(inches, dpi)?;
        let handle = self.new_handle();
        let title = Label::default();
        let axes = Vec::new();
        let figure = Figure { handle, is_open: true, inches, dpi, title, axes, current: 0, is_shared: [false; 2] };
        Ok(self.figures.push_mut(figure))
    }

    /// Finds the figure with this handle, or the one whose axes has it. Handle 0 is the current figure, created if
    /// needed.
    fn figure(&mut self, handle: Handle) -> Result<&mut Figure> {
        match self.figures.iter().rposition(|figure| if handle == 0 { figure.is_open } else { figure.has(handle) }) {
            Some(index) => Ok(&mut self.figures[index]),
            None if handle == 0 => self.new_figure(&mut Arguments::default()),
            None => Err(Error::Value("these axes are gone, as their figure was cleared".into())),
        }
    }

    /// Finds the axes with this handle, or else the current axes of that figure, created if needed.
    fn axes(&mut self, handle: Handle) -> Result<(&mut Figure, usize)> {
        if self.figure(handle)?.axes.is_empty() {
            self.add_axes(handle, [1, 1], 0)?;
        }
        let figure = self.figure(handle)?;
        let index = figure.axes.iter().position(|axes| axes.handle == handle).unwrap_or(figure.current);
        Ok((figure, index))
    }

    /// Makes the axes in cell `number` of `grid` current, adding it if it is new.
    fn add_axes(&mut self, figure: Handle, grid: [usize; 2], number: usize) -> Result<Handle> {
        let handle = self.new_handle();
        let place = [number % grid[0], number / grid[0]];
        let Figure { axes, current, .. } = self.figure(figure)?;
        *current = axes.iter().position(|axes| (axes.grid, axes.place) == (grid, place)).unwrap_or(axes.len());
        if *current == axes.len() {
            axes.push(Axes { handle, grid, place, ..Axes::default() });
        }
        Ok(axes[*current].handle)
    }

    /// Implements `subplots`. The returned handles are the figure's, followed by those of its axes.
    fn subplots(&mut self, args: &mut Arguments) -> Result<CallResult> {
        let rows = args.required("nrows")?;
        let columns = args.required("ncols")?;
        let count = cells(rows, columns)?;
        let is_shared = [args.keyword("sharex")?, args.keyword("sharey")?].map(|is_shared| is_shared == Some(true));
        let figure = self.new_figure(args)?;
        figure.is_shared = is_shared;
        let figure = figure.handle;
        for number in 0..count {
            self.add_axes(figure, [columns, rows], number)?;
        }
        Ok(CallResult::Handles(figure, 1 + count))
    }

    fn subplot(&mut self, figure: Handle, args: &mut Arguments) -> Result<CallResult> {
        let (rows, columns, number) = match (args.next::<usize>("nrows")?, args.next("ncols")?, args.next("index")?) {
            (None, None, None) => (1, 1, 1),
            (Some(digits @ 111..=999), None, None) => (digits / 100, digits / 10 % 10, digits % 10),
            (Some(rows), Some(columns), Some(number)) => (rows, columns, number),
            _ => return Err(Error::Type("subplot() takes three integers, or one of three digits".into())),
        };
        let count = cells(rows, columns)?;
        if !(1..=count).contains(&number) {
            return Err(Error::Value(format!("num must be an integer with 1 <= num <= {count}, not {number}")));
        }
        args.finish()?;
        Ok(CallResult::Handles(self.add_axes(figure, [columns, rows], number - 1)?, 1))
    }

    fn colorbar(&mut self, receiver: Handle, args: &mut Arguments) -> Result<CallResult> {
        let wanted = args.next::<Handle>("mappable")?;
        let beside = args.keyword::<Handle>("ax")?;
        let label = Label { text: style::text(args.keyword("label")?)?, size: 10.0 };
        let all = self.figure(receiver)?.axes.iter().flat_map(|axes| axes.series.iter().map(|it| (axes.handle, it)));
        let mapped =
            all.filter(|(_, series)| series.color_map.is_some() && wanted.is_none_or(|it| it == series.handle));
        let Some((owner, series)) = mapped.max_by_key(|(_, series)| series.handle) else {
            return Err(Error::Value("a colorbar needs an image or a scatter plot whose colours are numbers".into()));
        };
        let colorbar = series.color_map.clone().map(|map| (map, label));
        let (figure, index) = self.axes(beside.unwrap_or(owner))?;
        figure.axes[index].colorbar = colorbar;
        Ok(CallResult::Nothing)
    }

    fn close(&mut self, args: &mut Arguments) -> Result<CallResult> {
        match args.next("fig")? {
            None => self.figure(0)?.is_open = false,
            Some(Value::Handle(handle)) => self.figure(handle)?.is_open = false,
            Some(Value::Text(all)) if all == "all" => {
                for figure in self.figures.iter_mut() {
                    figure.is_open = false;
                }
            }
            Some(_) => return Err(Error::Unsupported("close() supports a figure or 'all'".into())),
        }
        Ok(CallResult::Nothing)
    }
}

fn cells(rows: usize, columns: usize) -> Result<usize> {
    let unsupported = || Error::Unsupported(format!("a grid of more than {MAX_AXES} axes is not supported"));
    rows.checked_mul(columns).filter(|&count| count <= MAX_AXES).ok_or_else(unsupported)
}

fn save(figure: &Figure, args: &mut Arguments, interrupt: &AtomicBool) -> Result<CallResult> {
    let mut name: String = args.required("fname")?;
    let dpi = args.keyword("dpi")?.unwrap_or(figure.dpi);
    args.choice("bbox_inches", &[("tight", ())])?;
    if args.choice("format", &[("png", ())])?.is_none() {
        match Path::new(&name).extension() {
            Some(extension) => choose("format", &extension.to_string_lossy().to_lowercase(), &[("png", ())])?,
            None => name += ".png",
        }
    }
    Ok(CallResult::Save(name, draw::picture(figure, dpi, interrupt)?))
}
