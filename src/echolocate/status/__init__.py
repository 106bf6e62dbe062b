"""The truth about now, as data: what `doctor` prints and the settings page draws."""

from echolocate.status.next_calls import ABILITIES, NextRoute, PassedOver, Recipient, in_use, next_routes, recipients
from echolocate.status.probes import Probe, check, probe
from echolocate.status.records import Problem, clear_cooldown, cooling, problems, usage
