"""Strict doubles of MathWorks' installer, Runtime, MATLAB and Compiler. Product code knows nothing of them.

They refuse what the real ones refuse, and really run MATLAB code, through Octave. They need gcc, Octave and
/usr/bin/python3. Where they differ from the real ones:

- Octave's language and functions are there, and MATLAB's toolboxes are not. `exist('OCTAVE_VERSION')` is false, as in
  MATLAB, but not through `builtin`.
- `parfor` is a plain loop. Only `gcp` opens a pool by itself. A figure draws nothing.
- A file of version 7.3 has MATLAB's header and Octave's layout. Only plain forms of `save` know the limit of 2 GB.
- A compiled app finds code that it has written since its last `cd`, and its warnings go to stderr.
- Code that catches an error sees Octave's words. Only an uncaught one is reworded. There is no `addCause`.
- A GPU is only a generator's seed. The variable DOUBLE_GPUS says how many there are.
- A pool runs in the client's process. Parallel Server's objects are in `octave/server`, for MATLABPATH, and `plugins`
  has stand-ins for MathWorks' plugin scripts, which submit held jobs to the real scheduler.
"""

from .installers import Mirror, make_installer, served
from .matlab import Matlab
from .trees import make_runtime, runtime_environment

__all__ = ["Matlab", "Mirror", "make_installer", "make_runtime", "runtime_environment", "served"]
