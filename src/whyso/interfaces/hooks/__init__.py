"""`whyso hook HOST`: each host is one small adapter onto the events of `operations.assist`."""
