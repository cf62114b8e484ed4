"""Correcting a result by hand. Each correction is a function from one `Result` to the next."""
