#include "client.h"

#include <SDL.h>

static SDL_Renderer *renderer;

/* The renderer keeps a list of its textures. */
static void draw(int number, bool keeps_surface, bool keeps_texture)
{
    SDL_Surface *score = SDL_CreateRGBSurface(0, 32, 32, 32, 0, 0, 0, 0); /* @surface */

    SDL_FillRect(score, NULL, (Uint32)number);

    SDL_Texture *texture = SDL_CreateTextureFromSurface(renderer, score); /* @texture */

    SDL_RenderCopy(renderer, texture, NULL, NULL);
    SDL_RenderPresent(renderer);
    if (!keeps_surface)
        SDL_FreeSurface(score);
    if (!keeps_texture)
        SDL_DestroyTexture(texture);
    SDL_PumpEvents();
    SDL_Delay(1);
}

static void draw_surface(int number, bool leaks)
{
    draw(number, leaks, false);
}

static void draw_texture(int number, bool leaks)
{
    draw(number, false, leaks);
}

int main(int count, char **arguments)
{
    static const Kind kinds[] = {
        {"surface", draw_surface, 400}, {"texture", draw_texture, 400}, {0}};

    SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    SDL_Init(SDL_INIT_VIDEO);
    renderer =
        SDL_CreateRenderer(SDL_CreateWindow("game", 0, 0, 64, 64, 0), -1, SDL_RENDERER_SOFTWARE);

    int status = count != 3 || !renderer || serve_all(kinds, arguments);

    SDL_DestroyRenderer(renderer);
    SDL_Quit();
    return status;
}
