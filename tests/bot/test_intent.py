import pytest

from bot.chat.intent import Intent, asks, intent_of

EXAMPLES = {
    Intent.DEBATE: [
        "REST or GraphQL?",
        "Postgres vs Mongo for events",
        "should we hire a recruiter",
        "Hi! Should we move to Kubernetes?",
        "Thanks. Which CI should we use?",
        "We decided on REST last year. Should we move to GraphQL?",
        "What should we decide about CI?",
        "Is it worth rewriting the importer in Rust?",
        "How do we cut our cloud bill by a third?",
        "What is the best decision for our storage layer?",
        "Do you think Postgres or Mongo fits better?",
        "help us decide between Jira and Linear",
        "채용 담당자를 뽑아야 할까요?",
        "REST와 GraphQL 중 뭐가 나아?",
        "DB를 바꿀까요",
        "작년에 REST로 정했는데 GraphQL로 바꿀까요?",
        "감사 로그를 어디에 저장해야 하나요?",
        "¿Debemos migrar la base de datos este año?",
    ],
    Intent.LOOK_UP: [
        "what did we decide about CI?",
        "What did we decide, and who owns it?",
        "did we ever settle on a queue",
        "Did we choose REST or GraphQL?",
        "Why did we go with Postgres?",
        "remind me what we decided on pricing",
        "What’s our decision on remote work?",
        "What was the outcome of the Kafka vs SQS debate?",
        "Have we already debated this?",
        "who owns the CI migration?",
        "How did the move to gRPC turn out?",
        "CI는 어떻게 하기로 했지?",
        "DB 뭘로 정했더라",
        "배포 방식 결론이 뭐였죠?",
        "CI 이전 담당자는 누구야?",
    ],
    Intent.THANKS: [
        "thanks!",
        "Thank you so much :pray:",
        "thx, that was really helpful",
        "Thanks for the summary.",
        "ok got it",
        "👍",
        ":+1::skin-tone-3:",
        "고마워요!",
        "네 감사합니다 ㅎㅎ",
        "수고하셨습니다",
    ],
    Intent.GREETING: ["hi", "Hello there!", "good morning, everyone", "hello?", "안녕하세요"],
    Intent.HELP: ["help", "What can you do?", "hi, how does this work?", "도움말", "사용법 알려줘", "뭘 할 수 있어?"],
    Intent.UNSURE: [
        "why not Kafka?",
        "Kubernetes",
        "is down again",
        "You should ask it sometime",
        "are you there?",
        "are you broken or what?",
        "What do you think about this?",
        "Can you summarise the thread for me?",
        "When does the vote on pricing close?",
        "We decided on REST.",
        "What did we decide about CI, and should we change it?",
        "thanks, but we have three engineers",
        "Thanks for the plan, but AWS is out",
        "no thanks",
        "that is not helpful",
        "네",
        "이거 어때?",
        "감사 로그",
        "고마워요, 그런데 예산이 없어요",
    ],
}


@pytest.mark.parametrize(("text", "intent"), [(text, intent) for intent, texts in EXAMPLES.items() for text in texts])
def test_what_someone_wants(text, intent):
    assert intent_of(text) is intent


def test_a_question_needs_no_question_mark():
    assert all(map(asks, ["why not Kafka", "Kafka? We run it already.", "can we wait", "왜 Kafka는 안 되나요"]))
    assert not any(map(asks, ["We are three now.", "Do not use AWS.", "예산은 월 100만 원입니다"]))
