"""The installed torch's dtypes and their names, such as "torch.float32"."""

import torch

TORCH_DTYPES = tuple(sorted({each for each in vars(torch).values() if isinstance(each, torch.dtype)}, key=str))
DTYPE_TO_STR_DTYPE = DTYPE2STRDTYPE = {dtype: str(dtype) for dtype in TORCH_DTYPES}
STR_DTYPE_TO_DTYPE = STRDTYPE2DTYPE = {str(dtype): dtype for dtype in TORCH_DTYPES}
