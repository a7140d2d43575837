"""The caps that hold without being stated, and when they give way to those that are."""

from jobs.limits.policy import Caps, Policy

CHAT_USD = {"daily": 25, "monthly": 300}  # on all chat workspaces together
TOKENS_A_DOLLAR = 200_000  # for calls of no known price: $5 a million is about a mid-priced model's rate in a debate


def chat_caps(policy: Policy) -> Caps:
    """The default caps on chat that this policy leaves standing. They grow with the highest cap that it states."""
    growth = max(1, _times_the_default(policy), _times_the_default(policy.deployment))
    standing = {}
    for period, dollars in CHAT_USD.items():
        setting = f"{period}_usd"
        if setting not in policy.deployment.model_fields_set and not policy.lifts(setting):
            standing[setting] = round(dollars * growth, 2)
    return Caps(**standing)


def unpriced_tokens(policy: Policy, period: str, dollars: float) -> float | None:
    """The cap on tokens of no known price that comes with a cap in dollars. A stated cap on tokens takes its place."""
    for stated in (policy, policy.deployment):
        if stated.daily_tokens or stated.monthly_tokens or stated.lifts(f"{period}_tokens"):
            return None
    return dollars * TOKENS_A_DOLLAR


def _times_the_default(stated: Caps) -> float:
    daily = max(stated.daily_usd or 0, (stated.daily_tokens or 0) / TOKENS_A_DOLLAR)
    monthly = max(stated.monthly_usd or 0, (stated.monthly_tokens or 0) / TOKENS_A_DOLLAR)
    return max(daily / CHAT_USD["daily"], monthly / CHAT_USD["monthly"])
