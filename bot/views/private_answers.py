"""Asking people in private: the questions, the wording that they approve, and the answers as the team sees them."""

from collections.abc import Iterator
from functools import partial

from bot.views.actions import Action, Verb
from bot.views.direct import Direct
from bot.views.erasure import withdraw_button
from bot.views.posts import MOST_BUTTONS, Button, Field, Form, Post, button, in_workspace, plain
from bot.views.words import words_for
from engine.private_answers import confidant, first_asked, open_questions, reminders
from engine.record import events as ev
from engine.record.state import Debate
from engine.text.parts import Part, bold, inline, link, moment, part, prose, section
from engine.text.plain import clip
from engine.text.words import Words
from jobs.service import ASKING, DIRECT, REMINDING, Worded

MOST_TO_PICK_FROM = 4


def asked(debate: Debate, event: ev.TeamAsked) -> Iterator[Direct]:
    """Puts the inquiry's questions to each informant."""
    if debate.phase != "cancelled":
        post = partial(_questions_post, debate, event.questions, event.deadline)
        for person in first_asked(debate, event):
            yield Direct(f"{ASKING.removeprefix(DIRECT)}:{event.key}", person, post=post)


def added(debate: Debate, event: ev.InformantAdded) -> Iterator[Direct]:
    """Puts the questions to someone who was named later, with the deadline that held then."""
    deadline = None
    for earlier in debate.events[: debate.events.index(event)]:
        if isinstance(earlier, ev.TeamAsked | ev.InquiryClosed | ev.Ruled):
            deadline = getattr(earlier, "deadline", None)
    if debate.phase != "cancelled" and event.questions:
        post = partial(_questions_post, debate, event.questions, deadline)
        yield Direct(f"{ASKING.removeprefix(DIRECT)}:{event.key}", event.person, post=post)


def reminded(debate: Debate, event: ev.ReminderFell) -> Iterator[Direct]:
    """Reminds all whose time it is. Delivery leaves out those who have answered, which the journal does not say."""
    if inquiry := debate.open_inquiry:
        for person in reminders(debate).get(event.due, []):
            yield Direct(REMINDING.removeprefix(DIRECT), person, post=partial(_reminder_post, debate, inquiry))


def _questions_post(debate: Debate, questions: list[str], deadline: float | None, say: Words, url: str) -> Post:
    lead = say.spans("private.lead", name=str(debate.opened.asker), debate=link(clip(debate.question, 150), url))
    how = say.spans("private.by", when=moment(deadline)) if deadline else say.spans("private.soon")
    parts = [part("text", lead), *_listed(questions), part("text", how), part("note", _who_reads(say, debate))]
    return _to_an_informant(say, debate, parts, [withdraw_button(say, debate)])


def _reminder_post(debate: Debate, inquiry: ev.TeamAsked, say: Words, url: str) -> Post:
    about = link(clip(debate.question, 150), url)
    lead = say.spans("private.reminder", debate=about, when=moment(inquiry.deadline))
    return _to_an_informant(say, debate, [part("text", lead), *_listed(inquiry.questions)], [])


def _to_an_informant(say: Words, debate: Debate, parts: list[Part], more: list[Button]) -> Post:
    buttons = [
        Button(say("button.private"), Action(Verb.PRIVATE, debate.id), primary=True),
        Button(say("button.dont_know"), Action(Verb.DONT_KNOW, debate.id)),
        Button(say("button.pass_on"), Action(Verb.PASS_ON, debate.id)),
        *more,
        Button(say("button.mute"), Action(Verb.MUTE, subject=debate.workspace)),
    ]
    return in_workspace(Post(parts, buttons), debate.workspace)


def _listed(questions: list[str]) -> list[Part]:
    return [part("bullet", inline(question, strong=True)) for question in questions]


def _who_reads(say: Words, debate: Debate) -> str:
    return say("readers.private", provider=debate.plan.provider or confidant(debate).name)


def answer_form(say: Words, debate: Debate, follow_up: str = "") -> Form:
    fields = [
        Field("text", say("form.private"), optional=True),
        Field("files", say("form.files"), "files", hint=say("form.private_files"), optional=True),
    ]
    questions = [follow_up] if follow_up else open_questions(debate)
    above = " ".join([*questions, _who_reads(say, debate)])
    return Form(Action(Verb.PRIVATE, debate.id), say("button.private"), fields, above)


def wording_form(say: Words, debate: Debate, worded: Worded) -> Form:
    field = Field("text", say("form.wording"), initial=worded.wording)
    return Form(Action(Verb.CHANGE, debate.id, worded.id), say("button.change_it"), [field], say("readers.wording"))


def person_form(say: Words, action: Action) -> Form:
    return Form(action, say("form.whom"), [Field("person", say("form.whom"), "person")], say("readers.whom"))


def wording_post(say: Words, debate: Debate, worded: Worded) -> Post:
    """Shows a person what the team would see, for their approval."""

    def offer(label: str, verb: Verb, *, primary: bool = False) -> Button:
        return Button(say(f"button.{label}"), Action(verb, debate.id, worded.id), primary)

    if worded.is_empty:
        return plain(say("private.nothing"))
    parts = [part("text", say("private.check", question=clip(debate.question, 100)))]
    parts += prose("quote", worded.wording)
    buttons = []
    if worded.gives_away:
        parts.append(part("text", f"⚠ {say('private.gives_away')}"))
    if worded.can_be_shared:
        buttons += [offer("share", Verb.SHARE, primary=True), offer("sign", Verb.SIGN)]
    if worded.files:
        key = "private.files_in" if worded.shares_files else "private.files_out"
        parts.append(part("text", say(key, names=[file.name for file in worded.files])))
        buttons.append(offer("files_out" if worded.shares_files else "files_in", Verb.FILES))
    if worded.follow_up:
        parts.append(part("text", bold(say("private.follow_up")), " ", inline(worded.follow_up)))
        buttons.append(offer("reply", Verb.PRIVATE))
    buttons += [offer("change_it", Verb.CHANGE), offer("drop", Verb.DROP)]
    return Post(parts, buttons[:MOST_BUTTONS], buttons[MOST_BUTTONS:], say("button.more"))


def shared_post(say: Words, debate: Debate, *, named: bool) -> Post:
    told = say("private.signed" if named else "private.shared")
    return Post([part("text", told)], [withdraw_button(say, debate)])


def which_debate(say: Words, debates: list[Debate], message: str) -> Post:
    """Asks what a direct message answers. The buttons name the message, since its words are not kept."""
    parts = [part("text", say("private.which"))]
    buttons = []
    for number, debate in enumerate(debates[:MOST_TO_PICK_FROM], 1):
        parts.append(part("bullet", f"{number}. {clip(debate.question, 150)}"))
        action = Action(Verb.WHICH, debate.id, message).about(debate.workspace)
        buttons.append(Button(f"{number}. {clip(debate.question, 28)}", action))
    return Post(parts, [*buttons, Button(say("button.something_else"), Action(Verb.NEITHER, subject=message))])


def first_take_post(say: Words, debate: Debate, inquiry: ev.TeamAsked) -> Post:
    parts = prose("text", inquiry.take, bold(f"{say('card.first_take')}:"), " ")
    parts += section(say("private.asked"), inquiry.questions)
    parts.append(part("note", say.spans("private.yours_alone", when=moment(inquiry.deadline))))
    return Post(parts, [Button(say("button.go_ahead"), Action(Verb.GO_AHEAD, debate.id))])


def waiting_buttons(debate: Debate) -> list[Button]:
    """Offers, on the channel message, what can be done while people are asked."""
    if not debate.open_inquiry:
        return []
    return [
        button(debate, "button.private", Verb.PRIVATE, primary=True),
        button(debate, "button.take", Verb.TAKE),
        button(debate, "button.go_ahead", Verb.GO_AHEAD),
    ]


def answers_parts(debate: Debate, closed: ev.InquiryClosed) -> list[Part]:
    """Writes the inquiry's questions, and all its answers at once."""
    say = words_for(debate)
    inquiry = debate.last(ev.TeamAsked)
    answers = debate.inquiry_answers
    if not (inquiry or answers) or any(each.asked for each in debate.spoken):  # a typed answer is shown by itself
        return []
    parts = [
        part("heading", say("private.title")),
        *section(say("private.asked"), inquiry.questions if inquiry else []),
    ]
    for answer in answers:
        text = " ".join([answer.text, *(f"({source.title})" for source in answer.sources)])
        parts += prose("quote", text, bold(f"{answer.by}:"), " ")
    return parts if answers else [*parts, part("note", say("private.none"))]


def answers_buttons(debate: Debate, closed: ev.InquiryClosed) -> list[Button]:
    return [button(debate, "button.private", Verb.PRIVATE)]


def open_question_parts(debate: Debate) -> list[Part]:
    """Lists the facts that the latest verdict still asks for, and who may know each if the button cannot say it."""
    questions = debate.verdict.questions if debate.verdict else []
    are_named = len(_likely_to_know(debate)) > 1
    lines = [f"{each.question} ({each.who})" if are_named and each.who else each.question for each in questions]
    return section(words_for(debate)("private.open"), lines)


def open_question_buttons(debate: Debate) -> list[Button]:
    """Offers to answer the verdict's questions, and to ask whoever the material says would know."""
    if debate.phase != "voting" or not debate.verdict or not debate.verdict.questions:
        return []
    buttons = [button(debate, "button.private", Verb.PRIVATE)]
    if names := _likely_to_know(debate):
        say = words_for(debate)
        label = say("button.ask_them", name=clip(names[0], 40)) if len(names) == 1 else say("button.ask_one_of_them")
        buttons.append(Button(label, Action(Verb.ASK_THEM, debate.id)))
    return buttons


def _likely_to_know(debate: Debate) -> list[str]:
    questions = debate.verdict.questions if debate.verdict else []
    return list(dict.fromkeys(each.who for each in questions if each.who))
