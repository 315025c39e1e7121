"""gdb commands and printers for Orrery. See docs/debugging.md.

    gdb -x tools/gdb/orrery.py --args build/orrery run ...

They only read memory, so they work on a core file too. They read the few standard containers that
they need themselves, since gdb does not always load libstdc++'s printers.
"""

import difflib
import functools
import itertools
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Optional

import gdb

INFINITY = 2**63 - 1
MOST_ROWS = 20


# Standard containers, as libstdc++ lays them out.

def plain_type(value: gdb.Value) -> gdb.Type:
    return value.type.strip_typedefs().unqualified()


def cast_at(address: int, kind: gdb.Type) -> gdb.Value:
    return gdb.Value(address).cast(kind.pointer()).dereference()


def address_of(value: gdb.Value) -> int:
    if value.address is None:
        raise gdb.GdbError("The value is in registers, not in memory.")
    return int(value.address)


def text_of(string: gdb.Value) -> str:
    length = int(string["_M_string_length"])
    return string["_M_dataplus"]["_M_p"].string("utf-8", "replace", length) if length else ""


def vector_size(vector: gdb.Value) -> int:
    return int(vector["_M_impl"]["_M_finish"] - vector["_M_impl"]["_M_start"])


def vector_at(vector: gdb.Value, index: int) -> gdb.Value:
    return (vector["_M_impl"]["_M_start"] + index).dereference()


def vector_items(vector: gdb.Value, first: int = 0) -> list[gdb.Value]:
    return [vector_at(vector, index) for index in range(first, vector_size(vector))]


def array_items(array: gdb.Value) -> list[gdb.Value]:
    items = array["_M_elems"]
    return [items[index] for index in range(items.type.sizeof // items[0].type.sizeof)]


def list_size(linked: gdb.Value) -> int:
    return int(linked["_M_impl"]["_M_node"]["_M_size"])


def list_items(linked: gdb.Value) -> Iterator[gdb.Value]:
    """Bounded by both the size and the ring, since a thread may have stopped in mid-change."""
    head = linked["_M_impl"]["_M_node"]
    node = head["_M_next"]
    for _ in range(list_size(linked)):
        if int(node) == address_of(head):
            return
        yield cast_at(int(node + 1), plain_type(linked).template_argument(0))
        node = node["_M_next"]


def deque_size(deque: gdb.Value) -> int:
    start, finish = deque["_M_impl"]["_M_start"], deque["_M_impl"]["_M_finish"]
    per_node = int(start["_M_last"] - start["_M_first"])
    return (int(finish["_M_node"] - start["_M_node"]) * per_node
            + int(finish["_M_cur"] - finish["_M_first"]) - int(start["_M_cur"] - start["_M_first"]))


def pointee(pointer: gdb.Value) -> gdb.Value:
    """The object that a plain pointer points at, as its most derived type."""
    return pointer.cast(pointer.dynamic_type).dereference()


def owned(unique_ptr: gdb.Value) -> gdb.Value:
    kind = plain_type(unique_ptr).template_argument(0)
    return pointee(cast_at(address_of(unique_ptr), kind.pointer()))


def alternative(variant: gdb.Value) -> gdb.Value:
    union = variant["_M_u"]
    for _ in range(int(variant["_M_index"])):
        union = union["_M_rest"]
    return union["_M_first"]["_M_storage"]


def type_name(value: gdb.Value) -> str:
    return plain_type(value).name or ""


def kind_of(value: gdb.Value) -> str:
    return type_name(value).rsplit("::", 1)[-1]


def enum_name(value: gdb.Value) -> str:
    return value.format_string(raw=True).rsplit("::", 1)[-1]


# Text.

def ns_of(time: gdb.Value) -> int:
    return int(time["ns_"])


def seconds_text(ns: int) -> str:
    whole, part = divmod(abs(ns), 10**9)
    return "inf" if ns == INFINITY else f"{'-' if ns < 0 else ''}{whole}.{part:09}"


def time_text(time: gdb.Value) -> str:
    return seconds_text(ns_of(time)) + ("" if ns_of(time) == INFINITY else " s")


def table_lines(rows: Sequence[Sequence[object]], indent: str = "") -> list[str]:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows)]
    return [indent + "  ".join(str(cell).ljust(width) for cell, width in zip(row, widths)).rstrip()
            for row in rows]


def with_rest(lines: list[str], count: int) -> list[str]:
    return lines + ([f"  and {count - MOST_ROWS} more"] if count > MOST_ROWS else [])


def names_text(names: Sequence[str]) -> str:
    rest = f" and {len(names) - MOST_ROWS} more" if len(names) > MOST_ROWS else ""
    return (", ".join(names[:MOST_ROWS]) or "nobody") + rest


# The simulation.

class Membership:
    """The LPs of a run: their names, classes and hosts, by id."""

    def __init__(self, membership: gdb.Value) -> None:
        self.value = membership
        self.names: list[str] = []
        self.classes: list[int] = []
        for index, lp_class in enumerate(vector_items(membership["network"]["classes_"])):
            members = [text_of(name) for name in vector_items(lp_class["members"])]
            self.names += members
            self.classes += [index] * len(members)

    def host(self, lp: int) -> str:
        index = int(vector_at(self.value["host_index"], lp))
        return text_of(vector_at(self.value["hosts"], index)["name"])

    def distance_ns(self, source: int, to: int) -> int:
        distances = self.value["distances"]
        return ns_of(vector_at(distances["delays_"], to * int(distances["class_count_"]) + source))


def live_actors(kind: str) -> Iterator[gdb.Value]:
    if gdb.selected_inferior().pid == 0:
        raise gdb.GdbError("There is no simulation: start one with 'run', or load a core file.")
    symbol = gdb.lookup_global_symbol("orrery::live_actors")
    if symbol is None or symbol.type is None or symbol.type.code != gdb.TYPE_CODE_STRUCT:
        raise gdb.GdbError("This program has no symbols for Orrery. Build it with -Ddebug=true.")
    actors = (pointee(pointer) for pointer in list_items(symbol.value()))
    return (actor for actor in actors if kind_of(actor) == kind)


class Simulation:
    """What this process holds of a run. Only the first host has the authority."""

    def __init__(self) -> None:
        self.clock_actor = next(live_actors("AuthorityActor"), None)
        runtimes = [actor["runtime_"] for actor in live_actors("LpActor")]
        self.runtimes = {int(runtime["self_"]): runtime for runtime in runtimes}
        if self.clock_actor is not None:
            self.members = Membership(self.clock_actor["authority_"]["membership_"].dereference())
        elif runtimes:
            self.members = Membership(runtimes[-1]["membership_"].dereference())
        else:
            raise gdb.GdbError("There is no simulation in this process yet, or it is over.")

    def find(self, name: str) -> int:
        names = self.members.names
        if name not in names:
            near = difflib.get_close_matches(name, names, 1)
            remedy = f"Did you mean '{near[0]}'?" if near else "'orrery lps' lists them."
            raise gdb.GdbError(f"There is no LP '{name}'. {remedy}")
        lp = names.index(name)
        if lp not in self.runtimes:
            raise gdb.GdbError(f"{name} is not in this process. It runs on host "
                               f"{self.members.host(lp)}: attach to that one with 'gdb -p'.")
        return lp


def bounds(members: Membership, next_ns: Sequence[int]) -> list[tuple[int, str]]:
    """Each LP's bound, the least N(j) + D(j -> i) over the others, and who sets it."""
    earliest: dict[int, list[int]] = {}
    for lp in sorted(range(len(next_ns)), key=lambda each: (next_ns[each], members.names[each])):
        earliest.setdefault(members.classes[lp], []).append(lp)
    distance_ns = functools.cache(members.distance_ns)
    found = []
    for lp in range(len(next_ns)):
        bound = (INFINITY, "-")
        for source, firsts in sorted(earliest.items()):
            for other in [each for each in firsts[:2] if each != lp][:1]:
                reach = next_ns[other] + distance_ns(source, members.classes[lp])
                if reach < bound[0]:
                    bound = (reach, members.names[other])
        found.append(bound)
    return found


def authority_table(authority: gdb.Value, members: Membership) -> list[str]:
    records = vector_items(authority["lps_"])
    next_ns = [ns_of(record["next"]) for record in records]
    rows = []
    for lp, (bound_ns, set_by) in enumerate(bounds(members, next_ns)):
        state = enum_name(records[lp]["state"])
        clock_ns = max(ns_of(records[lp]["clock"]), ns_of(records[lp]["joined_at"]))
        rows.append([members.names[lp], state.upper() if state in ("tar", "ner") else state,
                     seconds_text(clock_ns), seconds_text(next_ns[lp]), seconds_text(bound_ns),
                     set_by, members.host(lp)])
    return table_lines([["LP", "state", "clock", "next", "bound", "set by", "host"]] + sorted(rows))


def runtime_state(runtime: gdb.Value) -> str:
    if enum_name(runtime["state_"]) != "waiting":
        return "running"
    if runtime["has_ended_"]:
        return "ended"
    return "TAR" if ns_of(runtime["busy_until_"]) > ns_of(runtime["now_"]) else "NER"


def show_lps(_: str) -> list[str]:
    run = Simulation()
    if run.clock_actor is not None:
        return authority_table(run.clock_actor["authority_"], run.members)
    rows = [[run.members.names[lp], runtime_state(runtime), seconds_text(ns_of(runtime["now_"])),
             run.members.host(lp)] for lp, runtime in run.runtimes.items()]
    return (table_lines([["LP", "state", "clock", "host"]] + sorted(rows))
            + ["These are this node's LPs. The first host has the whole table."])


def show_clock(_: str) -> list[str]:
    run = Simulation()
    if run.clock_actor is None:
        raise gdb.GdbError("This process is a node. The clock is on the first host.")
    authority, news = run.clock_actor["authority_"], run.clock_actor["news_"]
    running = sorted(run.members.names[lp]
                     for lp, record in enumerate(vector_items(authority["lps_"]))
                     if enum_name(record["state"]) == "running")
    pause = f"{'due' if running else 'paused'} at {time_text(authority['pause_at_'])}"
    if run.clock_actor["has_ended_"]:
        pause = "none: the run is over"
    elif authority["is_pausing_"]:
        pause = "as soon as every LP has asked"
    elif ns_of(authority["pause_at_"]) == INFINITY:
        pause = "none"
    return table_lines([
        ["horizon", time_text(authority["horizon_"])],
        ["pause", pause],
        ["grants", f"{int(news['grants'])}, of which {int(news['recoveries'])} for recovery"],
        ["running", names_text(running)],
        ["backlog", f"{int(authority['backlog_'])} of {int(news['messages'])} messages"]])


def queued_messages(runtime: gdb.Value) -> list[gdb.Value]:
    messages = [vector_at(runtime["slots_"], int(queued["slot"]))
                for queue in (runtime["essential_"], runtime["daemon_"])
                for queued in vector_items(queue["run_"], int(queue["head_"]))
                + vector_items(queue["heap_"]) + vector_items(queue["loose_"])]
    return sorted(messages, key=lambda message: ns_of(message["stamp"]["arrival"]))


def message_lines(title: str, messages: list[gdb.Value]) -> list[str]:
    shown = [f"  {message_text(message)}" for message in messages[:MOST_ROWS]]
    return with_rest([f"{title}: {len(messages)}"] + shown, len(messages))


def runtime_lines(runtime: gdb.Value) -> list[str]:
    lines = [f"clock: {time_text(runtime['now_'])}, {runtime_state(runtime)}"]
    if enum_name(runtime["state_"]) == "granted":
        lines.append(f"lease: until {time_text(runtime['grant_']['until'])}")
    if ns_of(runtime["busy_until_"]) > ns_of(runtime["now_"]):
        lines.append(f"busy: until {time_text(runtime['busy_until_'])}")
    lines += [f"timer {index}: {time_text(timer[urgency])}, {urgency}"
              for index, timer in enumerate(array_items(runtime["timers_"]))
              for urgency in ("essential", "daemon") if ns_of(timer[urgency]) != INFINITY]
    messages = queued_messages(runtime)
    released = len(messages) - int(runtime["unreleased_"]["size_"])
    return (lines + message_lines("released messages", messages[:released])
            + message_lines("unreleased messages", messages[released:]))


def held_blocks(table: gdb.Value, least_room: int, layout: gdb.Value) -> int:
    """As KvManager::held_blocks."""
    tokens = max(int(table["room_tokens"]), least_room)
    held = table["groups"]["m_holder"]
    blocks = int(layout["state_blocks"] + layout["draft_state_blocks"]) if held["m_size"] else 0
    for index, group in enumerate(vector_items(layout["groups"])[:int(held["m_size"])]):
        own = held["m_start"][index]
        end = -(-(tokens + int(group["lookahead_tokens"])) // int(group["block_tokens"]))
        blocks += end - int(own["first_unnamed"]) + sum(
            int(named["end"]) - int(named["first"]) for named in vector_items(own["named"]))
    return blocks


def sequence_row(sequence: gdb.Value, scheduler: gdb.Value) -> list[object]:
    request, phase = sequence["progress"]["request"], enum_name(sequence["phase"])
    known, computed = int(sequence["known_tokens"]), int(sequence["computed_tokens"])
    room = 0
    if phase == "decoding":  # Its counts are stale, so do as DecodeSet::refresh.
        lane = scheduler["lanes_"]["_M_impl"]["_M_start"][int(sequence["lane"])]
        computed = int(lane["step_"]) + int(sequence["decode_offset"])
        known = computed + 1
        if sequence["has_common_room"]:
            room = int(lane["room_step_"]) + int(sequence["decode_offset"])
    blocks = held_blocks(sequence["blocks"], max(computed, room), scheduler["kv_"]["layout_"])
    prompt = int(request["input_tokens"])
    return [int(request["id"]), phase, prompt, f"{known - prompt}/{int(request['output_tokens'])}",
            blocks, int(sequence["progress"]["preemptions"])]


def engine_lines(engine: gdb.Value) -> list[str]:
    executor = owned(engine["executor_"])
    progress = (f"{deque_size(executor['in_flight_'])} in flight"
                if kind_of(executor) == "PipelinedExecutor"
                else f"composed up to {time_text(executor['last_end_'])}")
    lines = [f"steps: {int(engine['report_']['steps'])}, {progress}",
             f"in the front end: {list_size(engine['front_end_']['queue_'])}"]
    schedulers = vector_items(engine["ranks_"]["schedulers_"])
    for rank, scheduler in enumerate(schedulers):
        lines += [f"rank {rank}:"] if len(schedulers) > 1 else []
        lines += scheduler_lines(owned(scheduler))
    return lines


def scheduler_lines(scheduler: gdb.Value) -> list[str]:
    blocks = scheduler["kv_"]
    usable = int(blocks["layout_"]["blocks"]) - 1
    lines = [f"KV blocks: {usable - int(blocks['pool_']['free_blocks_'])} of {usable} used",
             f"preemptions: {int(scheduler['totals_']['preemptions'])}"]
    header: list[object] = ["request", "phase", "input", "output", "KV blocks", "preemptions"]
    for title in ("running", "waiting"):
        queue = scheduler["running_"] if title == "running" else scheduler["waiting_"]["sequences_"]
        rows = [sequence_row(each, scheduler)
                for each in itertools.islice(list_items(queue), MOST_ROWS)]
        lines.append(f"{title}: {list_size(queue)}")
        lines += with_rest(table_lines([header] + rows, "  ") if rows else [], list_size(queue))
    return lines


def member_lines(lp: gdb.Value) -> list[str]:
    """The numbers, times and lengths among the members of any kind of LP."""
    lines = []
    for field in plain_type(lp).fields():
        if field.artificial or not hasattr(field, "bitpos"):
            continue
        member = lp[field]
        kind = type_name(member)
        if field.is_base_class:
            lines += member_lines(member)
        elif kind.startswith("std::vector<") and not kind.startswith("std::vector<bool"):
            lines.append(f"{field.name}: {vector_size(member)} items")
        elif kind in PRINTERS or plain_type(member).code in (
                gdb.TYPE_CODE_INT, gdb.TYPE_CODE_FLT, gdb.TYPE_CODE_BOOL, gdb.TYPE_CODE_ENUM):
            lines.append(f"{field.name}: {member}")
    return lines


def show_lp(name: str) -> list[str]:
    if not name:
        raise gdb.GdbError("Name an LP, as in 'orrery lp router'. 'orrery lps' lists them.")
    run = Simulation()
    runtime = run.runtimes[run.find(name)]
    lp = owned(runtime["lp_"])
    if kind_of(lp) == "BreakpointLp":
        lp = owned(lp["watched_"])
    gdb.set_convenience_variable("lp", lp.address)
    gdb.set_convenience_variable("runtime", runtime.address)
    state = owned(lp["engine_"]) if kind_of(lp) == "EngineLp" else lp
    own = engine_lines(state) if kind_of(state) == "ModelledEngine" else member_lines(state)
    return [f"{name}: {kind_of(lp)}, at $lp and $runtime"] + runtime_lines(runtime) + own


# Printers.

@functools.cache
def lp_names() -> list[str]:
    """Kept until the next prompt or stop, since one command can print many stamps."""
    try:
        return Simulation().members.names
    except (gdb.GdbError, gdb.error):
        return []


def stamp_text(stamp: gdb.Value) -> str:
    sender = int(stamp["sender"])
    name = lp_names()[sender] if sender < len(lp_names()) else f"LP {sender}"
    return (f"at {time_text(stamp['arrival'])} from {name} "
            f"(channel {int(stamp['channel'])}, seq {int(stamp['seq'])})")


def request_text(request: gdb.Value) -> str:
    return (f"request {int(request['id'])} (sent at {time_text(request['sent_at'])}, "
            f"{int(request['input_tokens'])} in, {int(request['output_tokens'])} out)")


def ending_text(ending: gdb.Value) -> str:
    text = f"end of {request_text(ending['request'])}: {enum_name(ending['outcome'])}"
    if enum_name(ending["outcome"]) != "completed":
        return text
    return (f"{text}, queued for {time_text(ending['queue_time'])}, first token at "
            f"{time_text(ending['first_token_at'])}, {int(ending['cached_tokens'])} cached tokens, "
            f"{int(ending['preemptions'])} preemptions")


def payload_text(payload: gdb.Value) -> str:
    held = alternative(payload)
    if kind_of(held) == "Notice":
        return f"notice: {enum_name(held)}"
    if type_name(held).startswith("std::array<"):
        return f"peer data {held['_M_elems']}"
    return str(held)


def message_text(message: gdb.Value) -> str:
    daemon = ", daemon" if enum_name(message["urgency"]) == "daemon" else ""
    return f"{payload_text(message['payload'])} {stamp_text(message['stamp'])}{daemon}"


def provenance_text(provenance: gdb.Value) -> str:
    refusals = "; ".join(f"{text_of(each['source_'])}: {text_of(each['reason_'])}"
                         for each in vector_items(provenance["refusals_"]))
    detail, source = text_of(provenance["detail_"]), text_of(provenance["source_"])
    return ((f"refused({refusals}) -> " if refusals else "") + enum_name(provenance["species_"])
            + (f" ({detail})" if detail else "") + (f" via {source}" if source else ""))


def step_cost_text(cost: gdb.Value) -> str:
    terms = vector_items(cost["terms_"])
    total_s = functools.reduce(operator.add, (float(term["seconds"]) for term in terms), 0.0)
    rows = [[text_of(term["name"]), f"{float(term['seconds']) * 1e3:.6f} ms",
             provenance_text(term["provenance"])] for term in terms]
    return "\n".join([f"step of {total_s * 1e3:.6f} ms"] + table_lines(rows, "  "))


PRINTERS: dict[str, Callable[[gdb.Value], str]] = {
    "orrery::Time": time_text,
    "orrery::Stamp": stamp_text,
    "orrery::Message": message_text,
    "orrery::Request": request_text,
    "orrery::RequestProgress": ending_text,
    "orrery::Departures": lambda departures: f"{int(departures['count'])} departures",
    "orrery::Provenance": provenance_text,
    "orrery::StepCost": step_cost_text,
}


class Printer:
    def __init__(self, value: gdb.Value, text: Callable[[gdb.Value], str]) -> None:
        self._value = value
        self._text = text

    def to_string(self) -> str:
        try:
            is_reference = plain_type(self._value).code == gdb.TYPE_CODE_REF
            return self._text(self._value.referenced_value() if is_reference else self._value)
        except gdb.error as error:
            return f"<{error}>"


def find_printer(value: gdb.Value) -> Optional[Printer]:
    kind = plain_type(value)
    if kind.code == gdb.TYPE_CODE_REF:
        kind = kind.target().strip_typedefs()
    name = kind.name or ""
    text = payload_text if name.startswith("std::variant<orrery::Request,") else PRINTERS.get(name)
    return None if text is None or value.is_optimized_out else Printer(value, text)


# Commands.

class Command(gdb.Command):
    def __init__(self, name: str, show: Callable[[str], list[str]], help_text: str) -> None:
        self.__doc__ = help_text
        self._show = show
        super().__init__(f"orrery {name}", gdb.COMMAND_DATA)

    def invoke(self, argument: str, from_tty: bool) -> None:
        if argument.strip() and self._show is not show_lp:
            raise gdb.GdbError("This command takes no argument. For one LP: 'orrery lp NAME'.")
        gdb.write("\n".join(self._show(argument.strip())) + "\n")

    def complete(self, text: str, word: str) -> list[str]:
        # gdb completes only the last word, and takes a hyphen to begin one.
        kept = len(text) - len(word or "")
        names = lp_names() if self._show is show_lp else []
        return [name[kept:] for name in names if name.startswith(text)]


class Prefix(gdb.Command):
    """Look inside an Orrery simulation."""

    def __init__(self) -> None:
        super().__init__("orrery", gdb.COMMAND_DATA, gdb.COMPLETE_NONE, True)


def on_stop(_: object) -> None:
    """At --break-at, selects the frame that has the event, instead of one in the C library."""
    lp_names.cache_clear()
    frame: Optional[gdb.Frame] = gdb.newest_frame()
    is_breakpoint = False
    for _depth in range(12):
        if frame is None:
            return
        name = frame.name() or ""
        is_breakpoint |= "stop_in_debugger" in name
        if is_breakpoint and re.search(r"BreakpointLp::(on_|start)|AuthorityActor::", name):
            frame.select()
            return
        frame = frame.older()


Prefix()
Command("lps", show_lps, "Show each LP's state, clock and bound, and who sets the bound.")
Command("lp", show_lp, "Show one LP, and point $lp and $runtime at it.\nUsage: orrery lp NAME")
Command("clock", show_clock, "Show the clock's horizon, pause, grants and backlog.")
gdb.pretty_printers.append(find_printer)
gdb.events.before_prompt.connect(lp_names.cache_clear)
gdb.events.stop.connect(on_stop)
