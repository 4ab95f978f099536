from tests.playing import run_jobs


def press(client, address, action, **changes):
    """Send an upload's choices as its page shows them, with changes. Returns the next page."""
    form = client.get(address).context["form"]
    shown = {field.name: "" if field.value() is None else field.value() for field in form}
    client.post(address, shown | changes | {"action": action})
    run_jobs()
    return client.get(address).text
