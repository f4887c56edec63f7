def check(question: str) -> None:
    raise NotImplementedError
