import openai
import pytest
from helpers import SEARCH_MESSAGE
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from server_helpers import make_openai_client

ROUTE = "/v1/chat/completions"

MESSAGES = [{"role": "user", "content": SEARCH_MESSAGE}]


@pytest.fixture(scope="module")
def openai_client(client):
    return make_openai_client(client)


def test_completion_has_usage(openai_client):
    completion = openai_client.chat.completions.create(model="plainact", messages=MESSAGES)
    ChatCompletion.model_validate(completion.to_dict())
    usage = completion.usage
    assert usage.prompt_tokens == len(SEARCH_MESSAGE.split())
    assert usage.completion_tokens == len(completion.choices[0].message.content.split())
    assert usage.total_tokens == usage.prompt_tokens + usage.completion_tokens


@pytest.mark.parametrize("include_usage", [False, True])
def test_stream_ends_with_usage_only_on_request(openai_client, include_usage):
    *chunks, last_chunk = openai_client.chat.completions.create(
        model="plainact",
        messages=MESSAGES,
        stream=True,
        stream_options={"include_usage": include_usage},
    )
    for chunk in (*chunks, last_chunk):
        ChatCompletionChunk.model_validate(chunk.to_dict())
    assert all(chunk.usage is None for chunk in chunks)
    assert (last_chunk.usage is not None) == (last_chunk.choices == []) == include_usage


def test_model_is_retrieved_by_id(openai_client):
    assert [openai_client.models.retrieve("plainact")] == openai_client.models.list().data
    with pytest.raises(openai.NotFoundError) as error_info:
        openai_client.models.retrieve("other")
    assert error_info.value.code == "model_not_found"


@pytest.mark.parametrize(
    "refusal",
    [{"refusal": "I cannot."}, {"content": [{"type": "refusal", "refusal": "I cannot."}]}],
)
def test_refusal_is_read_as_assistant_text(openai_client, refusal):
    messages = [*MESSAGES, {"role": "assistant"} | refusal, {"role": "user", "content": "Where?"}]
    completion = openai_client.chat.completions.create(model="plainact", messages=messages)
    assert completion.usage.prompt_tokens == len(SEARCH_MESSAGE.split()) + 3


@pytest.mark.parametrize(
    ("parameter", "value"),
    [
        ("n", 2),
        ("response_format", {"type": "json_object"}),
        ("modalities", ["text", "audio"]),
        ("logprobs", True),
        ("tool_choice", "required"),
        ("functions", [{"name": "refund"}]),
        ("web_search_options", {}),
    ],
)
def test_unsupported_option_is_rejected(openai_client, parameter, value):
    with pytest.raises(openai.BadRequestError, match="is supported") as error_info:
        openai_client.chat.completions.create(
            model="plainact", messages=MESSAGES, **{parameter: value}
        )
    assert (error_info.value.param, error_info.value.type) == (parameter, "invalid_request_error")


def test_default_options_are_accepted(openai_client):
    completion = openai_client.chat.completions.create(
        model="plainact", messages=MESSAGES, n=1, response_format={"type": "text"}, temperature=0.7
    )
    assert completion.choices[0].finish_reason == "stop"


def test_stream_has_same_text_as_completion(openai_client):
    content = [{"type": "text", "text": SEARCH_MESSAGE}]
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": content}]
    completion = openai_client.chat.completions.create(model="plainact", messages=messages)
    chunks = openai_client.chat.completions.create(model="plainact", messages=messages, stream=True)
    streamed_text = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
    assert streamed_text == completion.choices[0].message.content


@pytest.mark.parametrize(
    "messages",
    [
        [],
        [{"role": "user", "content": "Hi"}] * 201,
        [{"role": "customer", "content": "Hi"}],
        [{"content": "Hi"}],
        [{"role": "user", "content": 1}],
        [{"role": "user", "content": [{"type": "text", "text": "This"}, {"type": "image_url"}]}],
    ],
    ids=["empty", "too-many", "unknown-role", "no-role", "numeric-content", "image"],
)
def test_invalid_messages_are_rejected(client, messages):
    response = client.post(ROUTE, json={"messages": messages})
    assert response.status_code == 400
    assert "messages" in response.json()["error"]["message"]


def test_openapi_describes_request_body(client):
    document = client.get("/openapi.json").json()
    request_body = document["paths"][ROUTE]["post"]["requestBody"]
    schema_name = request_body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
    messages_schema = document["components"]["schemas"][schema_name]["properties"]["messages"]
    assert messages_schema["maxItems"] == 200
    message_schema = document["components"]["schemas"]["RequestMessage"]
    assert message_schema["required"] == ["role"]
    assert {"role", "content"} <= message_schema["properties"].keys()
