"""What Django hands back to the gateway. Like the gateway, this must import no model."""

from django.http import FileResponse, HttpResponse, HttpResponseBase, JsonResponse
from django.utils import translation

SMALL_BODY = 256 * 1024  # Any visitor may send this much. It is kept in memory.
PIECE = 64 * 1024  # A long reply is sent in such pieces. A stalled client holds a few in memory.

API_CODES = {
    400: "parse_error",
    408: "timeout",
    411: "length_required",
    413: "too_large",
    503: "unavailable",
    507: "unavailable",
}


class Continue(HttpResponse):
    """Tells the gateway to read the request's body, up to a limit. No client sees it."""

    status_code = 100

    def __init__(self, limit: int) -> None:
        super().__init__()
        self.limit = limit


def refusal(path: str, status: int, cause: str) -> HttpResponse:
    if path.startswith("/api/"):
        return JsonResponse(
            {"code": API_CODES[status], "detail": cause, "fields": {}}, status=status
        )
    return HttpResponse(cause, "text/plain; charset=utf-8", status)


class Reply:
    """A response, read a piece at a time. Each piece may be read on a different thread."""

    def __init__(self, response: HttpResponseBase, headers_only: bool = False) -> None:
        self.response, self.status = response, response.status_code
        cookies = [("Set-Cookie", cookie.OutputString()) for cookie in response.cookies.values()]
        self.headers = [
            (name.encode("ascii"), value.encode("latin1"))
            for name, value in (*response.items(), *cookies)
        ]
        self.piece, self.more = b"", False
        if isinstance(response, HttpResponse):
            self.piece = response.content
            self.close()
        elif headers_only:
            self.close()
        else:
            if isinstance(response, FileResponse):
                response.block_size = PIECE
            self.parts = iter(response)
            self.language = translation.get_language()
            self.read_piece()

    def read_piece(self) -> None:
        piece = bytearray()
        self.more = False
        try:
            with translation.override(self.language):
                for part in self.parts:
                    piece += part
                    if len(piece) >= PIECE:
                        self.more = True
                        break
        finally:
            if not self.more:
                self.close()
        self.piece = bytes(piece)

    def close(self) -> None:
        self.response.close()
