"""The console's HTTP routes."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from force_language.page.console import MAX_TEXT, Console

STATIC = Path(__file__).with_name("static")
MAX_TORQUE = 4.0

Metres = Annotated[float, Field(ge=-100, le=100)]


class FromTab(BaseModel):
    tab: str = Field(max_length=64)


class Poll(FromTab):
    pointer: tuple[Metres, Metres] | None = None
    twist: float = Field(0.0, ge=-1, le=1)


class Sentence(FromTab):
    text: str = Field(min_length=1, max_length=MAX_TEXT)


def console_routes(console: Console) -> APIRouter:
    routes = APIRouter(prefix="/api")

    @routes.post("/view")
    async def view(poll: Poll) -> dict[str, Any]:
        if poll.pointer:
            console.robot.pull_handle(*poll.pointer)
        if poll.twist:
            console.robot.twist_handle(poll.twist * MAX_TORQUE)
        return console.view(poll.tab)

    @routes.post("/say")
    async def say(sentence: Sentence) -> None:
        console.say(sentence.tab, sentence.text)

    @routes.post("/stop")
    async def stop() -> None:
        console.robot.halt()

    return routes
