"""Which release the code was written for, and which it is moving to."""
