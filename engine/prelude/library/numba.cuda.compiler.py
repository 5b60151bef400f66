from numba.cuda import compile_ptx, compile_ptx_for_current_device
