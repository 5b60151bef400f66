from _files import load, loadtxt, save, savetxt, savez, savez_compressed
