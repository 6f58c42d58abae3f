"""Stock clients against a real model. It is a download of 270 MB, so `make real-model` is apart from `make test`."""
