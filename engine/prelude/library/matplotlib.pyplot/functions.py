# These act on the current figure and its current axes.


def _function(send, function: Literal):
    return lambda *arguments, **options: send(0, function, arguments, options)


figure = _function(_figure, "figure")
gcf = _function(_figure, "gcf")
subplot = _function(_axes, "subplot")
gca = _function(_axes, "gca")
plot = _function(_lines, "plot")
semilogx = _function(_lines, "semilogx")
semilogy = _function(_lines, "semilogy")
loglog = _function(_lines, "loglog")
scatter = _function(_draw, "scatter")
bar = _function(_draw, "bar")
barh = _function(_draw, "barh")
fill_between = _function(_draw, "fill_between")
axhline = _function(_draw, "axhline")
axvline = _function(_draw, "axvline")
imshow = _function(_draw, "imshow")
text = _function(_draw, "text")
legend = _function(_set, "legend")
grid = _function(_set, "grid")
axis = _function(_set, "axis")
title = _function(_set, "title")
xlabel = _function(_set, "xlabel")
ylabel = _function(_set, "ylabel")
xlim = _function(_limits, "xlim")
ylim = _function(_limits, "ylim")
xscale = _function(_set, "xscale")
yscale = _function(_set, "yscale")
xticks = _function(_set, "xticks")
yticks = _function(_set, "yticks")
suptitle = _function(_set, "suptitle")
colorbar = _function(_set, "colorbar")
tight_layout = _function(_set, "tight_layout")
clf = _function(_set, "clf")
close = _function(_set, "close")
savefig = _function(_set, "savefig")
show = _function(_set, "show")


def hist(*arguments, **options):
    return _histogram(0, *arguments, **options)


def subplots(nrows: Literal = 1, ncols: Literal = 1, *, squeeze: Literal = True, **options):
    made = _figure(0, "subplots", (nrows, ncols), options)
    grid = _make(AxesArray, made._handle + 1, made._token, (_index(nrows), _index(ncols)))
    if squeeze and nrows == 1 and ncols == 1:
        return made, grid[0, 0]
    if squeeze and (nrows == 1 or ncols == 1):
        return made, grid.flat
    return made, grid
