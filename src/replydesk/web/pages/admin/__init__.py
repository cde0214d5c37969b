"""The pages of a client's admin."""

from django.urls import path

from replydesk.web.pages.admin import channels, log, privacy, screen, settings, teams, tokens, users

urlpatterns = [
    path("admin", users.users, name="admin"),
    path("admin/users/<int:user_id>", users.user, name="admin-user"),
    path("admin/users/<int:user_id>/link", users.new_link, name="admin-link"),
    path("admin/users/<int:user_id>/deactivate", users.deactivate, name="admin-deactivate"),
    path("admin/users/<int:user_id>/activate", users.activate, name="admin-activate"),
    path("admin/users/<int:user_id>/unlink", users.unlink, name="admin-unlink"),
    path("admin/teams", teams.teams, name="admin-teams"),
    path("admin/team", teams.team, name="admin-team"),
    path("admin/team/rename", teams.rename, name="admin-rename"),
    path("admin/team/merge", teams.merge, name="admin-merge"),
    path("admin/team/remove", teams.remove, name="admin-remove"),
    path("admin/screen", screen.categories, name="admin-screen"),
    path("admin/category", screen.category, name="admin-category"),
    path("admin/category/remove", screen.remove, name="admin-category-remove"),
    path("admin/channels", channels.channels, name="admin-channels"),
    path("admin/channels/<int:number>/test", channels.test, name="admin-test"),
    path("admin/settings", settings.settings, name="admin-settings"),
    path("admin/contact-form", settings.contact_form, name="admin-contact"),
    path("admin/tokens", tokens.tokens, name="admin-tokens"),
    path("admin/tokens/revoke", tokens.revoke, name="admin-revoke"),
    path("admin/privacy", privacy.privacy, name="admin-privacy"),
    path("admin/privacy/find", privacy.find, name="admin-find"),
    path("admin/privacy/export", privacy.export, name="admin-export"),
    path("admin/privacy/erase", privacy.erase_person, name="admin-erase"),
    path("admin/privacy/retention", privacy.retention, name="admin-retention"),
    path("admin/log", log.log, name="admin-log"),
    path("admin/log/download", log.download, name="admin-log-download"),
]
