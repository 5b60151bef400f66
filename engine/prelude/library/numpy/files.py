from _files import load, save, savez, savez_compressed
from _text_files import genfromtxt, loadtxt, savetxt
