#include "client.h"

#include <QApplication>
#include <QLabel>
#include <QListWidget>
#include <QTimer>

static QListWidget *events;

static void wait_for_tick()
{
    QEventLoop loop;

    QTimer::singleShot(1, &loop, &QEventLoop::quit);
    loop.exec();
}

/* Its parent keeps a notice that is only hidden. */
static void show_notice(int number, bool leaks)
{
    auto *notice = new QLabel(QString::number(number), events); /* @notice */

    notice->show(); /* @notice */
    wait_for_tick();
    notice->hide();
    if (!leaks)
        delete notice;
}

/* takeItem hands the row to its caller. */
static void add_row(int number, bool leaks)
{
    events->addItem(QString("event %1").arg(number, 200)); /* @row */
    if (events->count() > 5) {
        QListWidgetItem *oldest = events->takeItem(0);

        if (!leaks)
            delete oldest;
    }
    wait_for_tick();
}

int main(int count, char **arguments)
{
    static const Kind kinds[] = {{"notice", show_notice, 500}, {"row", add_row, 500}, {}};
    QApplication application(count, arguments);
    QListWidget window;

    events = &window;
    window.resize(120, 80);
    window.show();
    return count != 3 || serve_all(kinds, arguments);
}
