/* sqlite_load BATCHES [prepared]: one thread writes batches of rows to a database, and two others each sum
 * every batch.
 */
#include <pthread.h>
#include <semaphore.h>
#include <sqlite3.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { READERS = 2, BATCH_ROWS = 2000, PRICES = 97 };

static char path[64];
static long batches;

static void must(sqlite3 *database, int status) {
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
    fprintf(stderr, "%s\n", sqlite3_errmsg(database));
    exit(1);
}

static void run(sqlite3 *database, const char *sql) {
    must(database, sqlite3_exec(database, sql, NULL, NULL, NULL));
}

static sqlite3 *connect_to_database(void) {
    enum { PATIENCE_MS = 60000 };
    sqlite3 *database;
    int status = sqlite3_open(path, &database);
    must(database, status);
    sqlite3_busy_timeout(database, PATIENCE_MS);
    run(database, "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF");
    return database;
}

static void *read_batches(void *written) {
    sqlite3 *database = connect_to_database();
    for (long batch = 0; batch < batches; batch++) {
        sem_wait(written);
        char sql[128];
        snprintf(sql, sizeof sql, "SELECT sum(price) FROM sales WHERE id BETWEEN %ld AND %ld",
                 batch * BATCH_ROWS, (batch + 1) * BATCH_ROWS);
        run(database, sql);
    }
    sqlite3_close(database);
    return NULL;
}

static void insert_as_text(sqlite3 *database, long id, const char *item) {
    char sql[128];
    snprintf(sql, sizeof sql, "INSERT INTO sales VALUES (%ld, '%s', %ld)", id, item, id % PRICES);
    run(database, sql);
}

static void insert_prepared(sqlite3 *database, long id, const char *item) {
    static sqlite3_stmt *insert;
    if (!insert)
        must(database, sqlite3_prepare_v2(database, "INSERT INTO sales VALUES (?, ?, ?)", -1, &insert, NULL));
    sqlite3_bind_int64(insert, 1, id);
    sqlite3_bind_text(insert, 2, item, -1, SQLITE_STATIC);
    sqlite3_bind_int64(insert, 3, id % PRICES);
    must(database, sqlite3_step(insert));
    sqlite3_reset(insert);
}

static void write_batch(sqlite3 *database, long batch, bool is_prepared) {
    run(database, "BEGIN");
    for (long id = batch * BATCH_ROWS; id < (batch + 1) * BATCH_ROWS; id++)
        (is_prepared ? insert_prepared : insert_as_text)(database, id, id % 2 ? "cork" : "bottle");
    run(database, "COMMIT");
}

int main(int argc, char **argv) {
    batches = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    snprintf(path, sizeof path, "sales-%d.db", getpid());
    sqlite3 *database = connect_to_database();
    run(database, "CREATE TABLE sales (id INTEGER PRIMARY KEY, item TEXT, price INTEGER)");

    pthread_t readers[READERS];
    sem_t written[READERS];
    for (int i = 0; i < READERS; i++)
        if (sem_init(&written[i], 0, 0) || pthread_create(&readers[i], NULL, read_batches, &written[i]))
            return 1;
    for (long batch = 0; batch < batches; batch++) {
        write_batch(database, batch, argc > 2);
        for (int i = 0; i < READERS; i++) sem_post(&written[i]);
    }
    for (int i = 0; i < READERS; i++) pthread_join(readers[i], NULL);
    sqlite3_finalize(sqlite3_next_stmt(database, NULL));
    sqlite3_close(database);
    return unlink(path);
}
