import asyncio
import subprocess
import sys
from collections import Counter
from contextlib import aclosing
from pathlib import Path

import langsmith
import openai
import pytest
from langchain_nebius import ChatNebius
from langgraph.checkpoint.memory import InMemorySaver
from langsmith.wrappers import wrap_openai

import redraft
from redraft import ModelError
from redraft.integrations.langgraph import build_graph
from redraft.runs import tracing
from redraft.testing import ScriptedModel
from tests.runs.tracing.collector import Collector, attributes
from tests.support.loopback import Loopback, Response, error
from tests.support.script import CLEAN, FAULTY, REQUEST, bees

KEY = "lsv2-5e4d3c2b1a0f9e8d"
STEPS = ["draft", "check", "critique", "revise", "check", "decide"]
A_RUN = """if True:
    import sys, redraft, redraft.testing
    model = redraft.testing.ScriptedModel(draft="Bees find flowers by scent.")
    for _ in range(2):
        print(redraft.run("How do bees find flowers?", model=model, strategy="single").text)
"""


@pytest.fixture
def collector():
    """Only endpoints are set. The library reads each variable once, so its memory is cleared."""
    with Collector() as collector, pytest.MonkeyPatch.context() as patch:
        patch.setenv("LANGSMITH_ENDPOINT", collector.url)
        langsmith.utils.get_env_var.cache_clear()
        tracing.warn_once.cache_clear()
        yield collector
    langsmith.utils.get_env_var.cache_clear()


@pytest.fixture
def smith(collector, monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    monkeypatch.setenv("LANGSMITH_API_KEY", KEY)
    return collector


@pytest.fixture
def otlp(collector, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
    return collector


def options():
    model = ScriptedModel(draft=bees(5), critique=[FAULTY, CLEAN], revise=bees(2))
    return {"model": model, "require": "words=..30"}


def python(program):
    return subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=120, check=True
    )


def llm_runs(runs):
    return [run for run in runs if run["run_type"] == "llm"]


def tokens(runs):
    return sum(run["extra"]["metadata"]["usage_metadata"]["input_tokens"] for run in llm_runs(runs))


def assert_one_tree(runs):
    assert len({run["trace_id"] for run in runs}) == 1
    assert {run["parent_run_id"] for run in runs[1:]} <= {run["id"] for run in runs}
    assert all(run.get("end_time") for run in runs)


@pytest.mark.parametrize("place", ["environment", ".env"])
@pytest.mark.parametrize("switch", ["LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2"])
def test_a_run_is_one_langsmith_trace(collector, monkeypatch, switch, place):
    prefix = switch.partition("_")[0]
    given = {f"{prefix}_ENDPOINT": collector.url, f"{prefix}_API_KEY": KEY, f"{prefix}_PROJECT": "bees"}
    given[switch] = "true"
    monkeypatch.delenv("LANGSMITH_ENDPOINT")
    if place == ".env":
        Path(".env").write_text("".join(f"{name}={value}\n" for name, value in given.items()))
    else:
        for name, value in given.items():
            monkeypatch.setenv(name, value)
    run = redraft.run(REQUEST, **options())
    root, *rest = runs = collector.runs()
    assert_one_tree(runs)
    assert (root["inputs"]["request"], root["outputs"]["text"]) == (REQUEST, run.text)
    assert [each["name"] for each in rest if each["parent_run_id"] == root["id"]] == STEPS
    assert (len(llm_runs(runs)), tokens(runs)) == (run.usage.calls, run.usage.input_tokens)
    assert {each["session_name"] for each in runs} == {"bees"}
    assert {headers["x-api-key"] for headers, _ in collector.received()} == {KEY}


def test_nothing_is_sent_or_imported_until_it_is_turned_on(collector, monkeypatch):
    monkeypatch.setenv("LANGSMITH_API_KEY", KEY)
    loaded = "    print([name for name in ('langsmith', 'opentelemetry') if name in sys.modules])"
    assert python(A_RUN + loaded).stdout.endswith("[]\n")
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    Path(".env").write_text("LANGCHAIN_TRACING_V2=true\n")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
    monkeypatch.setenv("OTEL_SDK_DISABLED", "true")
    redraft.run(REQUEST, **options())
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    with langsmith.tracing_context(enabled=False):
        redraft.run(REQUEST, **options())
    assert collector.received() == []


def test_a_dotenv_file_cannot_redirect_the_shells_key(smith, monkeypatch, caplog):
    monkeypatch.delenv("LANGSMITH_ENDPOINT")
    Path(".env").write_text(f"LANGSMITH_ENDPOINT={smith.url}\n")
    redraft.run(REQUEST, **options())
    assert smith.received() == []
    assert "Set both in one place" in caplog.text


def test_hidden_texts_stay_out_and_tokens_stay_in(smith, monkeypatch):
    monkeypatch.setenv("LANGSMITH_HIDE_INPUTS", "true")
    monkeypatch.setenv("LANGCHAIN_HIDE_OUTPUTS", "true")
    run = redraft.run(REQUEST, **options())
    assert tokens(smith.runs()) == run.usage.input_tokens
    assert not any(b"flowers" in body or b"dull" in body for _, body in smith.received())


def test_it_nests_in_the_callers_trace_and_a_wrapped_client_is_counted_once(smith):
    client = langsmith.Client(smith.url, api_key=KEY)

    @langsmith.traceable(client=client)
    def own_check(text):
        return True

    @langsmith.traceable(client=client)
    def application(server):
        wrapped = wrap_openai(openai.OpenAI(base_url=server.url, api_key="none"))
        return redraft.run(REQUEST, model="any", client=wrapped, checks=own_check, strategy="single").text

    with Loopback() as server:
        application(server)
    client.flush()
    runs = smith.runs()
    assert_one_tree(runs)
    assert [run["name"] for run in runs] == ["application", "redraft", "draft", "any", "check", "own_check"]
    assert tokens(runs) == server.input_tokens


@pytest.mark.parametrize("graph", [False, True])
def test_a_langchain_model_is_counted_once(smith, monkeypatch, graph):
    client = langsmith.Client(smith.url, api_key=KEY)
    monkeypatch.setattr(langsmith.run_trees, "_CLIENT", client)
    with Loopback() as server:
        model = ChatNebius(model="any", api_key="none", base_url=server.url)
        if graph:
            build_graph(model=model).invoke({"request": REQUEST})
        else:
            redraft.run(REQUEST, model=model)
    client.flush()
    runs = smith.runs()
    assert_one_tree(runs)
    assert (len(llm_runs(runs)), tokens(runs)) == (len(server.requests), server.input_tokens)


def test_spans_follow_the_genai_conventions_and_hold_no_text(otlp):
    with Loopback(error(429, "No flowers today")) as server:
        redraft.run(REQUEST, model="big:8b", base_url=server.url, strategy="single", temperature=1)
    failed, _, chat, step, _, root = spans = otlp.spans()
    assert [span.name for span in spans] == [*["chat big:8b", "draft"] * 2, "check", "invoke_agent redraft"]
    assert (chat.parent_span_id, step.parent_span_id, root.parent_span_id) == (
        step.span_id,
        root.span_id,
        b"",
    )
    assert (attributes(failed)["error.type"], failed.status.code) == (
        "rate_limit",
        failed.status.STATUS_CODE_ERROR,
    )
    expected = {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "openai_compatible",
        "gen_ai.request.model": "big:8b",
        "gen_ai.request.temperature": 1.0,
        "gen_ai.response.id": "chat-1",
        "gen_ai.usage.input_tokens": server.input_tokens,
        "gen_ai.usage.output_tokens": server.output_tokens,
        "server.address": "127.0.0.1",
    }
    assert expected.items() <= attributes(chat).items()
    assert chat.kind == chat.SPAN_KIND_CLIENT
    assert not any(b"bees" in body or b"flowers" in body for _, body in otlp.received())


def test_content_is_sent_on_request_but_never_a_key(smith, otlp, monkeypatch):
    monkeypatch.setenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "true")
    model = ScriptedModel(draft=f"{bees(2)} {KEY}", critique=ModelError(f"{KEY} is wrong.", "auth"))
    redraft.run(f"{REQUEST} {KEY}", model=model)
    chat = attributes(otlp.spans()[0])
    assert REQUEST in chat["gen_ai.input.messages"]
    assert bees(2) in chat["gen_ai.output.messages"]
    assert smith.runs()[0]["error"] == "[redacted] is wrong."
    assert not any(KEY.encode() in body for _, body in smith.received())


async def test_concurrent_runs_keep_apart(smith, otlp):
    with Loopback(delay=0.02) as server:
        shared = {"model": "any", "base_url": server.url, "strategy": "single"}
        await asyncio.gather(*(redraft.arun(f"{REQUEST} See hive {n}.", **shared) for n in range(6)))
    runs, spans = smith.runs(), otlp.spans()
    asked = {run["id"]: run["inputs"]["request"] for run in runs if run["name"] == "redraft"}
    assert len(asked) == len(llm_runs(runs)) == 6
    assert all(asked[run["trace_id"]] in str(run["inputs"]) for run in llm_runs(runs))
    assert list(Counter(span.trace_id for span in spans).values()) == [4] * 6


async def test_a_cancelled_run_closes_its_spans(otlp):
    with Loopback(Response(bees(2), ending="stall")) as server:
        async with aclosing(redraft.stream(REQUEST, model="any", base_url=server.url)) as events:
            while (await anext(events)).kind != "text":
                pass
    assert [attributes(span)["error.type"] for span in otlp.spans()] == ["interrupted"] * 3


def test_a_graph_is_one_trace_across_its_nodes_and_a_pause(otlp):
    graph = build_graph(checkpointer=InMemorySaver(), interrupt_before=["revise"], **options())
    for given in ({"request": REQUEST}, None):
        graph.invoke(given, {"configurable": {"thread_id": "one"}})
    *rest, root = otlp.spans()
    assert [span.name for span in rest if span.parent_span_id == root.span_id] == STEPS
    assert attributes(root)["redraft.verdict"] == "better"


def test_the_command_delivers_its_trace_before_it_exits(smith, otlp):
    with Loopback() as server:
        arguments = [
            "text",
            REQUEST,
            "--model",
            "any",
            "--base-url",
            server.url,
            "--strategy",
            "single",
            "-q",
        ]
        done = subprocess.run([sys.executable, "-m", "redraft", *arguments], capture_output=True)
    assert (done.returncode, done.stderr, len(smith.runs()), len(otlp.spans())) == (0, b"", 4, 4)


@pytest.mark.parametrize("trouble", ["hanging", "refusing"])
def test_a_bad_collector_costs_one_warning_and_the_process_still_exits(smith, otlp, trouble):
    if trouble == "hanging":
        smith.answering.clear()
    smith.status = 401
    done = python(A_RUN)
    assert done.stdout == "Bees find flowers by scent.\n" * 2
    assert [("did not take" in line) for line in done.stderr.splitlines()] == [True, True]


def test_a_backend_that_breaks_costs_only_the_trace(otlp, monkeypatch, caplog):
    monkeypatch.setattr("redraft.runs.tracing.otel._response_attributes", None)
    assert redraft.run(REQUEST, **options()).verdict == "better"
    assert caplog.text.count("not traced") == 1


def test_without_the_extra_there_is_one_warning(smith, otlp):
    done = python(f"import sys; sys.modules.update(langsmith=None, opentelemetry=None)\n{A_RUN}")
    [warning] = done.stderr.splitlines()
    assert "[tracing] extra" in warning


def test_each_task_of_a_batch_is_a_trace(otlp):
    tasks = [{"request": f"{REQUEST} Case {number}."} for number in range(3)]
    redraft.batch(tasks, model=ScriptedModel(draft=bees(2)), strategy="single")
    traces = Counter(span.trace_id for span in otlp.spans())
    assert list(traces.values()) == [4, 4, 4]


def test_spans_go_to_the_applications_own_provider():
    script = """if True:
        from opentelemetry import trace
        from opentelemetry.sdk.trace import TracerProvider, export
        from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
        import redraft, redraft.testing
        exporter, provider = InMemorySpanExporter(), TracerProvider()
        provider.add_span_processor(export.SimpleSpanProcessor(exporter))
        trace.set_tracer_provider(provider)
        model = redraft.testing.ScriptedModel(draft="Bees find flowers by scent.")
        redraft.run("How do bees find flowers?", model=model, strategy="single")
        print(*(span.name for span in exporter.get_finished_spans()), sep=", ")
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("chat scripted, draft, check, invoke_agent redraft\n", "")
