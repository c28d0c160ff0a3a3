"""`graphmem admin`: a tenant's policy, members and counts. It shows nobody's words."""

from typing import Annotated, Any

import typer

from graphmem.cli import erasing, inputs, output
from graphmem.cli.scope import Scope, listed, scoped
from graphmem.errors import InputError
from graphmem.model import Counts, Erasure, Policy, Remnant

_OPTIONS = ("store", "tenant")


def admin(scope: Scope) -> None:
    """Manage a tenant: policy, shared spaces, counts and erasure."""


def _show_policy(policy: Policy) -> None:
    days = policy.retention_days
    output.say(f"Memory: {'on' if policy.enabled else 'off'}")
    output.say(f"Categories that users may consent to: {', '.join(policy.categories) or 'none'}")
    output.say(f"Memories are kept: {output.count(days, 'day') if days else 'until deleted'}")
    output.say(f"Earlier versions are kept: {output.count(policy.version_days, 'day')}")


def _retention(given: str) -> int | None:
    if given != "none" and not given.isdecimal():
        raise InputError(f"--retention-days is a number of days, or none, not {given!r}.")
    return None if given == "none" else int(given)


def policy(
    scope: Scope,
    enabled: Annotated[
        bool | None, typer.Option("--enable/--disable", help="Switch memory on or off.")
    ] = None,
    categories: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="What users may consent to: a list, all or none."),
    ] = None,
    retention_days: Annotated[
        str | None,
        typer.Option(metavar="DAYS", help="Erase what is older, starting now; or none."),
    ] = None,
    version_days: Annotated[
        int | None, typer.Option(metavar="DAYS", help="How long an edited fact's old words stay.")
    ] = None,
) -> None:
    """Show the tenant's policy, or change the settings that are given."""
    given = {"enabled": enabled, "version_days": version_days}
    changes: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if categories is not None:
        changes["categories"] = [] if categories == "none" else listed([categories])
    if retention_days is not None:
        changes["retention_days"] = _retention(retention_days)
    with scope.admin() as tenant:
        scope.answer(tenant.set_policy(**changes) if changes else tenant.policy(), _show_policy)


def members(
    scope: Scope,
    space: Annotated[str, typer.Argument(help="The shared space's name.")],
    add: Annotated[list[str] | None, typer.Option(metavar="USER", help="Let a user in.")] = None,
    remove: Annotated[
        list[str] | None, typer.Option(metavar="USER", help="End a user's access.")
    ] = None,
) -> None:
    """List, add or remove the members of a shared space."""
    with scope.admin() as tenant:
        for user in add or ():
            tenant.add_member(space, user)
        for user in remove or ():
            tenant.remove_member(space, user)
        found = tenant.members(space)
    scope.answer(found, lambda _: output.say("\n".join(found) or "No members."))


def _show_counts(found: list[Counts]) -> None:
    rows = [(one.user, one.spaces, one.facts, one.messages) for one in found]
    output.show(output.table(["User", "Spaces", "Facts", "Messages"], rows))


def counts(scope: Scope) -> None:
    """Count what each user has stored."""
    with scope.admin() as tenant:
        scope.answer(tenant.counts(), _show_counts)


def erase_user(
    scope: Scope,
    name: Annotated[str, typer.Argument(help="The user's name.")],
    yes: inputs.Yes = False,
    dry_run: inputs.DryRun = False,
) -> None:
    """Erase a user's spaces, and their rows in shared ones."""
    with scope.admin() as tenant:
        held = next((one for one in tenant.counts() if one.user == name), Counts(name))
        what = f"{erasing.amount(held.facts, held.messages)} of {name!r}"
        if not (yes or dry_run):
            inputs.confirm_erasure(what)
        erasure = _PREVIEW if dry_run else tenant.erase_user(name)
    if scope.as_json:
        output.print_json({**erasure.to_dict(), "counts": held})
    else:
        erasing.report(scope, erasure, [what, "their consent and memberships"])


_PREVIEW = Erasure(
    stays=[
        Remnant("The log of who did what and when, and tombstones, without words.", "for good"),
        Remnant("Exports and backups made earlier.", "until their holder deletes them"),
    ],
    dry_run=True,
)

app = typer.Typer(no_args_is_help=True)
app.callback()(scoped(admin, _OPTIONS))
for verb in (policy, members, counts, erase_user):
    app.command()(scoped(verb, _OPTIONS))
