// Each tick starts a timer with the application for its parent, and never deletes it.
#include <QCoreApplication>
#include <QTimer>

#include <cstdio>

int main(int count, char **arguments)
{
    QCoreApplication application(count, arguments);
    QTimer ticker;
    int ticks = 0;

    QObject::connect(&ticker, &QTimer::timeout, [&] {
        auto *retry = new QTimer(&application);

        retry->setObjectName(QString("retry of request %1").arg(ticks));
        if (++ticks == 20000) {
            ticker.setInterval(100);
            puts("ready");
            fflush(stdout);
        }
    });
    ticker.start(0);
    return application.exec();
}
