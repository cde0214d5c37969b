"""The agents' desk: the queues, and each message's page."""

from django.urls import path

from replydesk.web.pages.inbox import acting, files, reading

_MESSAGE = "messages/<int:item_id>"

urlpatterns = [
    path("", reading.inbox, name="inbox"),
    path("sms-length", reading.sms_length, name="sms_length"),
    path(_MESSAGE, reading.message, name="message"),
    path(f"{_MESSAGE}/next", reading.neighbour, name="next"),
    path(f"{_MESSAGE}/previous", reading.neighbour, {"backwards": True}, name="previous"),
    path(f"{_MESSAGE}/answers", reading.answer_choices, name="answer_choices"),
    path(f"{_MESSAGE}/teams", reading.team_choices, name="team_choices"),
    path(f"{_MESSAGE}/original", files.original, name="original"),
    path(f"{_MESSAGE}/files/<int:number>", files.attachment, name="attachment"),
    path(f"{_MESSAGE}/send", acting.send, name="send"),
    path(f"{_MESSAGE}/pick", acting.pick, name="pick"),
    path(f"{_MESSAGE}/verdict", acting.judge, name="judge"),
    path(f"{_MESSAGE}/mark", acting.mark_message, name="mark"),
    path(f"{_MESSAGE}/team", acting.reroute, name="reroute"),
    path(f"{_MESSAGE}/state", acting.change_state, name="state"),
    path(f"{_MESSAGE}/assign", acting.assign, name="assign"),
    path(f"{_MESSAGE}/notes", acting.add_note, name="add_note"),
    path(f"{_MESSAGE}/notes/<int:number>/remove", acting.remove_note, name="remove_note"),
    path(f"{_MESSAGE}/undo", acting.take_back, name="undo"),
    path(f"{_MESSAGE}/recall", acting.stop_reply, name="recall"),
]
