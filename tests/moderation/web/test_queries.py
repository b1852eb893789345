from django.db import connection
from django.test.utils import CaptureQueriesContext

from moderation.models import Batch
from tests.helpers import making


def test_no_page_asks_the_database_more_often_for_more_rows(admin, moderator):
    keyword_list, batch = making.keyword_list("casino", "bet"), Batch.objects.create(sender=admin.user)

    def queries(size):
        for _ in range(size):
            making.decide(moderator, making.video("casino", batch=batch), "cleared")
            making.video("hello")
            video = making.video(*["casino", "a bet"] * size, batch=batch)
        pages = ["/queue/", "/queue/?state=all", "/search/?q=casino", "/overview/", "/uploads/", "/audit/"]
        counts = []
        for address in [*pages, *(row.get_absolute_url() for row in (video, batch, keyword_list))]:
            with CaptureQueriesContext(connection) as asked:
                assert admin.get(address).status_code == 200
            counts.append(len(asked))
        return counts

    assert queries(1) == queries(5)
