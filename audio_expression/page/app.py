"""The page's routes, over any flow."""

import threading
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from pydantic import ValidationError

from audio_expression.page.screens import Action, Flow, Screen
from audio_expression.synthesis import render, wav_bytes
from nonverbal_common.errors import NonverbalError, explain
from nonverbal_common.web.server import PageServer
from nonverbal_common.web.settings import PageSettings

# A lab's SVG may style itself, but it runs no script and loads nothing.
PICTURE_POLICY = {
    "Content-Security-Policy": "default-src data:; style-src 'unsafe-inline'; sandbox"
}


STATIC = Path(__file__).with_name("static")


def page_server(flow: Flow, settings: PageSettings) -> PageServer:
    return PageServer(routes(flow), STATIC, settings, token_name="token")


def routes(flow: Flow) -> APIRouter:
    app = APIRouter()
    turn = threading.Lock()

    @app.get("/api/screen")
    def screen() -> Screen:
        with turn:
            return flow.screen()

    def perform(action: Action) -> Screen:
        with turn:
            _check_offered(action, flow.screen())
            flow.act(action)
            return flow.screen()

    @app.post("/api/action")
    async def act(request: Request) -> Screen:
        try:
            action = Action.model_validate_json(await request.body())
        except ValidationError as error:
            raise NonverbalError(explain(error)) from None
        return await run_in_threadpool(perform, action)

    @app.get("/api/sound")
    def sound(key: str) -> Response:
        if not (clip := screen().clips.get(key)):
            raise HTTPException(404)
        return Response(wav_bytes(render(clip.sound, clip.voice)), media_type="audio/wav")

    @app.get("/api/picture")
    def picture() -> Response:
        return FileResponse(screen().picture, headers=PICTURE_POLICY)

    return app


def _check_offered(action: Action, screen: Screen) -> None:
    if action.screen != screen.id:
        raise NonverbalError("the page had already moved on, so nothing was changed")
    offered = [button.action for button in screen.buttons]
    if screen.can_stop:
        offered.append("stop")
    if screen.robot_plays:
        offered.append("play")
    if action.name not in offered:
        raise NonverbalError(f"{action.name!r} is not on offer. There is: {', '.join(offered)}")
