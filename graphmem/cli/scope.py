"""The options that every verb shares. They are declared once, and hold before or after the verb."""

import getpass
import inspect
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer
from platformdirs import user_data_path

from graphmem.cli import output
from graphmem.errors import InputError
from graphmem.store.location import is_url, read_location

if TYPE_CHECKING:
    from graphmem import Admin, Memory

_Result = TypeVar("_Result")
_Verb = Callable[..., None]
_EARLIER = "graphmem.scope"
_UNSCOPED = ("ontology", "eval")  # They open no store, and must not seem to obey a --pack.


def _option(name: str, metavar: str | None, help: str) -> Any:
    envvar = f"GRAPHMEM_{name.upper()}"
    return typer.Option(
        f"--{name}",
        metavar=metavar,
        help=help,
        envvar=envvar,
        show_envvar=False,
        rich_help_panel="Scope (also GRAPHMEM_STORE, GRAPHMEM_USER and so on)",
    )


@dataclass(frozen=True)
class Scope:
    """Which memory a command works on, and how it answers."""

    store: Annotated[
        str | None,
        _option("store", "STORE", "A file or a PostgreSQL URL. By default in your data folder."),
    ] = field(default=None, repr=False)  # A URL may hold a password.
    user: Annotated[
        str | None, _option("user", "NAME", "Whose memory. By default your login name.")
    ] = None
    tenant: Annotated[str, _option("tenant", "NAME", "The user's tenant.")] = "default"
    project: Annotated[str | None, _option("project", "NAME", "Work in a private project.")] = None
    shared: Annotated[str | None, _option("shared", "NAME", "Work in a shared space.")] = None
    mount: Annotated[
        list[str] | None,
        _option("mount", "SPACE", "Also see personal, project:X or shared:X. Add =rw to write."),
    ] = None
    consent: Annotated[
        list[str] | None,
        _option("consent", "CATEGORY", "Allow storing health, religion, ... or all, this once."),
    ] = None
    pack: Annotated[list[Path] | None, _option("pack", "PATH", "Add a pack to the map.")] = None
    embedder: Annotated[
        str | None, _option("embedder", "MODEL", "An embedding model's name or folder.")
    ] = None
    llm: Annotated[str | None, _option("llm", "MODEL", "An LLM, by its litellm name.")] = None
    incognito: Annotated[bool, _option("incognito", None, "Neither recall nor store.")] = False
    as_json: output.JsonOption = False

    def location(self) -> str | Path:
        return user_data_path("graphmem", False) / "memory.db" if self.store is None else self.store

    def memory(self, *, expect_store: bool = True) -> "Memory":
        from graphmem.memory import Memory

        store = self.location()
        is_new = not is_url(store) and not os.path.exists(read_location(store))  # noqa: PTH110
        memory = Memory(
            store,
            user=_login_name() if self.user is None else self.user,
            tenant=self.tenant,
            project=self.project,
            shared=self.shared,
            mounts=dict(map(_mount, self.mount or ())),
            consent=listed(self.consent or ()),
            incognito=self.incognito,
            packs=self.pack or (),
            embedder=self.embedder,
            llm=self.llm,
        )
        if is_new and expect_store:  # Or a mistyped path would pass for a memory without risks.
            output.note(f"There was no store at {store}, so this one is new and empty.")
        return memory

    def admin(self) -> "Admin":
        from graphmem.admin import Admin

        return Admin(self.location(), self.tenant)

    def answer(self, result: _Result, show: Callable[[_Result], None]) -> None:
        if self.as_json:
            output.print_json(result)
        else:
            show(result)


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "user"


def _mount(given: str) -> tuple[str, Any]:
    space, equals, mode = given.rpartition("=")
    if equals and mode not in ("ro", "rw"):
        raise InputError(f"--mount {given}: after '=' comes ro or rw.")
    return (space, mode) if equals else (given, "ro")


def listed(values: Sequence[str]) -> list[str]:
    """
    >>> listed(["health, religion", "union"])
    ['health', 'religion', 'union']
    """
    return [word for value in values for word in value.replace(",", " ").split()]


def _gather(context: typer.Context, values: dict[str, Any]) -> Scope:
    """A later option beats an earlier one, and both beat the environment. Lists add up."""
    typed: dict[str, Any] = context.meta.setdefault(_EARLIER, {})
    for name, value in values.items():
        source = context.get_parameter_source(name)
        if source and source.name == "COMMANDLINE":
            typed[name] = [*typed.get(name, ()), *value] if isinstance(value, list) else value
    group = context.invoked_subcommand
    if group in _UNSCOPED and (name := next((n for n in typed if n != "as_json"), "")):
        raise InputError(
            f"--{name} cannot come before `{group}`, whose verbs have their own options."
        )
    return Scope(**{**values, **typed})


def scoped(verb: _Verb, only: Sequence[str] | None = None) -> _Verb:
    """Turns a function's first parameter, a `Scope`, into the options that make one."""
    shared = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for parameter in inspect.signature(Scope).parameters.values()
        if only is None or parameter.name in (*only, "as_json")
    ]

    @wraps(verb)
    def command(context: typer.Context, **values: Any) -> None:
        scope = _gather(context, {option.name: values.pop(option.name) for option in shared})
        verb(scope, **values)

    first, *own = inspect.signature(verb).parameters.values()
    parameters = [first.replace(name="context", annotation=typer.Context), *own, *shared]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command
