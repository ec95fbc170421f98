"""The page's routes, over any flow. A cookie tells one device from another."""

import hashlib
import secrets
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse

from audio_expression.page.screens import Action, Clip, Flow, Screen
from audio_expression.synthesis import render, wav_bytes
from nonverbal_common.errors import NonverbalError
from nonverbal_common.web.guard import set_cookie
from nonverbal_common.web.server import PageServer
from nonverbal_common.web.settings import PageSettings

STATIC = Path(__file__).with_name("static")
DEVICE_COOKIE = "nonverbal_hri_device"
CACHED_CLIPS = 64
# A lab's SVG may style itself, but it runs no script and loads nothing.
PICTURE_POLICY = {
    "Content-Security-Policy": "default-src data:; style-src 'unsafe-inline'; sandbox"
}


def page_server(flow: Flow, settings: PageSettings, likely: Sequence[Clip] = ()) -> PageServer:
    """The `likely` clips are rendered ahead, so that a room of people does not wait for them."""
    server = PageServer(routes(flow), STATIC, settings, token_name="token")
    _render_ahead(likely[:1])  # the first one loads libraries for a second
    threading.Thread(target=_render_ahead, args=[likely[1:CACHED_CLIPS]], daemon=True).start()
    return server


def routes(flow: Flow) -> APIRouter:
    router, lock = APIRouter(prefix="/api"), threading.Lock()

    def screen_of(cookie: str) -> Screen:
        with lock:
            return flow.screen(device_id(cookie))

    @router.get("/screen")
    def screen(request: Request, response: Response) -> Screen:
        if not (cookie := request.cookies.get(DEVICE_COOKIE)):
            cookie = secrets.token_hex(16)
            set_cookie(response, DEVICE_COOKIE, cookie)
        return screen_of(cookie)

    @router.post("/action")
    def act(request: Request, action: Action) -> Screen:
        device = device_id(_cookie(request))
        with lock:
            flow.act(device, action)
            return flow.screen(device)

    @router.get("/sound")
    def sound(request: Request, key: str) -> Response:
        if not (clip := screen_of(_cookie(request)).clips.get(key)):
            raise HTTPException(404)
        return Response(_wav(clip), media_type="audio/wav")

    @router.get("/picture")
    def picture(request: Request) -> Response:
        path = screen_of(request.cookies.get(DEVICE_COOKIE, "")).picture
        return FileResponse(path, headers=PICTURE_POLICY)

    return router


def device_id(cookie: str) -> str:
    """A digest, so that whoever reads the logs cannot act as that device."""
    return hashlib.sha256(cookie.encode()).hexdigest()[:32]


@lru_cache(maxsize=CACHED_CLIPS)
def _wav(clip: Clip) -> bytes:
    return wav_bytes(render(clip.sound, clip.voice))


def _render_ahead(clips: Sequence[Clip]) -> None:
    with suppress(NonverbalError):  # whoever asks for that sound is told
        for clip in clips:
            _wav(clip)


def _cookie(request: Request) -> str:
    if not (cookie := request.cookies.get(DEVICE_COOKIE)):
        raise NonverbalError("this page needs a cookie to keep your place: allow it, and reload")
    return cookie
