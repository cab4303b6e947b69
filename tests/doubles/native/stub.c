/* What mcc puts before the archive. Like the real one, it cannot even be loaded without a Runtime's library. */
int launch(int argc, char **argv);

int main(int argc, char **argv) { return launch(argc, argv); }
