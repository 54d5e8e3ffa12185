/* Calls each variant of chain.c that is linked in. */
void (*chains[32])(void);

int main(void)
{
    for (int i = 0; chains[i]; i++)
        chains[i](); /* @main */
    return 0;
}
