"""Facts, alerts and items in plain words."""

from collections.abc import Iterable, Sequence

from rich.padding import Padding
from rich.text import Text

from graphmem.cli import output
from graphmem.model import Alert, Fact, Item, LlmUse, Status

_VERBS = {"allergic_to": "is allergic to"}
_SEVERITY_STYLES = {"critical": "bold red", "warning": "bold yellow"}
_WHY_NOT: dict[Status, str] = {
    "paused": "Memory is paused (`graphmem resume` ends that)",
    "incognito": "This call is incognito",
    "switched_off": "The administrator has switched memory off",
}


def quoted(words: str) -> str:
    """On one line, so that the words cannot pass for a line of the command's own."""
    return f'"{" ".join(words.split())}"'


def claim(fact: Fact) -> str:
    """Such as "user is allergic to tree nut". Empty if the fact has no concept."""
    if not fact.concept:
        return ""
    verb = _VERBS.get(fact.relation, fact.relation.replace("_", " "))
    return f"{fact.subject} {verb} {fact.concept.replace('-', ' ')}"


def fact_line(fact: Fact) -> str:
    return f"{quoted(fact.text)} ({', '.join(filter(None, [claim(fact), fact.id]))})"


def _source(fact: Fact) -> str:
    if not fact.sources:
        how = "Stated outright" if fact.origin == "stated" else "Known since"
        return f"{how} {fact.valid_from:%Y-%m-%d}."
    first, *later = fact.sources
    where = f" in conversation {quoted(first.conversation)}" if first.conversation else ""
    again = f", and {output.count(len(later), 'time')} since" if later else ""
    by = " Found by the LLM." if fact.origin == "llm" else ""
    return f"Said on {first.at:%Y-%m-%d}{where}{again}.{by}"


def _standing(fact: Fact) -> Text | None:
    if fact.status == "unconfirmed":
        advice = "Unconfirmed: if it still holds, `confirm` it; if not, `end` it."
        return output.text(advice, "yellow")
    until = f"{fact.valid_until:%Y-%m-%d}" if fact.valid_until else ""
    if fact.status != "current":
        return output.text(f"No longer current: {fact.status} {until}".strip() + ".", "yellow")
    return output.text(f"Expected to hold until {until}.") if until else None


def _entry(heading: Text, details: Iterable[Text | None]) -> None:
    """Wrapped on a terminal. In a pipe each line stays whole, so that it can be searched."""
    console = output.console()
    console.print(heading, soft_wrap=not console.is_terminal)
    for line in filter(None, details):
        if console.is_terminal:
            console.print(Padding.indent(line, 2))
        else:
            console.print(Text("  ") + line, soft_wrap=True)


def fact_entry(fact: Fact) -> None:
    marks = [claim(fact), f"{fact.stakes} stakes" * (fact.stakes != "low"), "pinned" * fact.pinned]
    hazards = ", ".join(fact.llm_hazards)
    _entry(
        Text.assemble(output.text(fact.id, "cyan"), " ", output.text(quoted(fact.text), "bold")),
        [
            output.text(", ".join(filter(None, marks))),
            _standing(fact),
            output.text(_source(fact), "dim"),
            output.text(f"In the profile: {fact.profile_reason}", "dim")
            if fact.profile_reason
            else None,
            output.text(f"Hazards that the LLM proposed: {hazards}.") if hazards else None,
        ],
    )


def headline(alert: Alert) -> Text:
    severity = output.text(alert.severity.upper(), _SEVERITY_STYLES[alert.severity])
    return Text.assemble(severity, " ", output.text(alert.reason))


def path(alert: Alert) -> str:
    steps = (f" -{step.link}-> {step.target}" for step in alert.path)
    return " ".join(f"{alert.path[0].source}{''.join(steps)}".split())


def alerts(found: Sequence[Alert]) -> None:
    for alert in found:
        details = [
            output.text(f"Because: {quoted(alert.fact.text)} ({alert.fact.valid_from:%Y-%m-%d})"),
            _standing(alert.fact),
            output.text(f"Path: {path(alert)}", "dim"),
            output.text(f"Alert {alert.id}, fact {alert.fact.id}", "dim"),
        ]
        _entry(headline(alert), details)
    if not found:
        output.say("No alert. That does not mean safe: the map does not know every risk.")


def items(found: Iterable[Item]) -> None:
    for item in found:
        speaker = "" if item.role == "user" else f" {item.role}"
        where = f" in {quoted(item.conversation)}" if item.conversation else ""
        about = output.text(f" {item.at:%Y-%m-%d}{speaker}{where}", "dim")
        heading = Text.assemble(output.text(item.id, "cyan"), about)
        _entry(heading, [output.text(quoted(item.text))])


def was_active(status: Status, otherwise: str) -> bool:
    """Says on standard error why memory did not act, or acted without the map."""
    if status == "unsupported_language":
        output.note("The risk map does not cover this language, so risks may be missed.")
    elif status != "ok":
        output.note(f"{_WHY_NOT[status]}, so {otherwise}.")
    return status not in _WHY_NOT


def llm_use(use: LlmUse | None) -> None:
    if use and use.error:
        output.note(f"The LLM failed, so the rules' result stands: {use.error}")
    if use and use.calls:
        cost = "" if use.cost is None else f", ${use.cost:.4f}"
        tokens = output.count(use.input_tokens + use.output_tokens, "token")
        output.note(f"LLM: {output.count(use.calls, 'call')}, {tokens}{cost}.", "dim")
