"""Each feature through each interface, at a usual size and at a large one."""

from collections.abc import Callable
from dataclasses import dataclass

from bench.features import access, catalog, notifications, settings, turns
from bench.features.stage import REPEATS, Calls, Stage
from bench.run import SERVER_CPU, Run, Table, median_milliseconds
from rig.installation import running
from rig.provider import Provider


@dataclass(frozen=True)
class Feature:
    title: str
    calls: Callable[[Stage, int], Calls]
    small: int
    large: int


FEATURES = {
    "card": Feature("Card, skills", catalog.card, 20, 200),
    "message": Feature("Message, bytes", turns.long_message, 1_000, 1_000_000),
    "thread": Feature("Thread, turns", turns.long_thread, 10, 10_000),
    "search": Feature("Search, tasks", turns.word_search, 100, 30_000),
    "pdf": Feature("PDF to a model, bytes", turns.file_to_model, 10_000, 20_000_000),
    "answer": Feature("Answer, bytes", turns.long_answer, 1_000, 100_000),
    "channels": Feature("Answer on each channel, bytes", turns.channels, 1_000, 100_000),
    "directory": Feature("Directory, cards", catalog.directory, 10, 1_000),
    "zip": Feature("Zip, skills of 20 KB", catalog.skill_archive, 5, 500),
    "accounts": Feature("Accounts", access.accounts, 5, 50),
    "oauth": Feature("OAuth, a partner's agents", access.oauth, 2, 1_000),
    "push": Feature("Push of an answer, bytes", notifications.push, 1_000, 400_000),
    "backlog": Feature("Push, others that wait", notifications.backlog, 10, 9_000),
    "deliveries": Feature("A task's deliveries", notifications.deliveries, 2, 190),
    # The server raises 20 alerts every five seconds, so more would take minutes.
    "alerts": Feature("Alerts", notifications.alerts, 5, 200),
    "settings": Feature("Settings in git: agents, skills and partners, each", settings.in_git, 5, 500),
}


def times_of(feature: Feature, size: int) -> dict[str, float]:
    with Provider() as provider, running(cpu=SERVER_CPU) as (installation, _, owner):
        calls = feature.calls(Stage(installation, owner, provider), size)
        return {interface: median_milliseconds(call, REPEATS) for interface, call in calls}


def features(run: Run) -> None:
    """each feature through each of its interfaces, with a small input and a large one"""
    table = Table("Features", "Feature", "Interface", "Small", "ms", "Large", "ms", "Times as long")
    for feature in (FEATURES[name] for name in run.features):
        small, large = feature.small, run.scaled(feature.large, least=feature.small)
        when_small, when_large = times_of(feature, small), times_of(feature, large)
        for interface, before in when_small.items():
            after = when_large[interface]
            table.row(feature.title, interface, small, before, large, after, after / before)
